// Vorld beside Colyseus, on the same walks and the same hosts.
import { addHost } from './internet.js'
import { startMember } from './members.js'
import { note } from './score.js'
import { described, measureTown, measureVorld } from './town.js'

const PORT = 2567
const PATCH_MS = 100
/** They run from the source, where Colyseus is installed. */
const programOf = (name: string): URL => new URL(`../../../experiments/lab/colyseus/${name}.js`, import.meta.url)
const host = await addHost()

for (const count of (process.env.USERS ?? '15,40').split(',').map(Number)) {
  const server = await startMember(host, programOf('server'), { port: PORT, patchMs: PATCH_MS })
  const settings = { contact: `ws://${host.ip}:${PORT}`, patchMs: PATCH_MS }
  note(`${count} on Colyseus: ${described(await measureTown(count, programOf('client'), () => settings, [server]))}`)
  note(`${count} on Vorld: ${described(await measureVorld(count))}`)
}
