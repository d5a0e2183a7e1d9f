// While you develop, the world's founder runs beside Vite. It gives pages their invite, and revises the world when you save.
import { join } from 'node:path'
import type { Plugin, ViteDevServer } from 'vite'
import { enterWorld, type EnterOptions, type Peer } from 'vorld'

async function loadBehaviours(server: ViteDevServer): Promise<NonNullable<EnterOptions['behaviours']>> {
  return { ...(await server.ssrLoadModule('/src/behaviours.ts')) }
}

export function founder(): Plugin {
  let peer: Peer | undefined
  let turn = Promise.resolve()

  /** One at a time. After a mistake the world stays as it was, and the next save tries again. */
  function update(server: ViteDevServer): Promise<void> {
    const { root, logger } = server.config
    const [scene, data] = [join(root, 'world.yaml'), join(root, '.vorld/dev')]
    const apply = async (): Promise<void> => {
      const behaviours = await loadBehaviours(server)
      peer ??= await enterWorld({ world: { scene }, data, behaviours, avatar: false, servePage: false })
      peer.define(behaviours)
      await peer.revise({ scene })
    }
    return (turn = turn.then(apply).catch((error: Error) => logger.error(error.message)))
  }

  return {
    name: 'founder',
    apply: (_, { command, mode }) => command === 'serve' && mode !== 'test',
    configureServer(server) {
      server.httpServer?.once('listening', () => void update(server))
      server.middlewares.use('/invite', (_, response) => void turn.then(() => response.end(peer?.invite)))
    },
    // By now Vite has dropped its old copy of the file.
    hotUpdate({ server }) {
      if (this.environment.name === 'ssr') void update(server)
    },
    closeBundle: () => turn.then(() => peer?.leave())
  }
}
