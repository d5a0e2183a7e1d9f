// What is timed. Each story uses only what the docs have promised since version 0.1, so that any later commit can run it.
import { ok, strictEqual } from 'node:assert'
import { quantile } from '../../../sim/metrics/statistics.js'
import type { Inputs } from './inputs.js'
import { addCrowd, drawFrames, pageUser } from './page.js'
import * as tasks from './tasks.js'
import type { Story, Trial } from './trial.js'
import { libraryUser, rpcUser, type Entry, type User } from './users.js'

const FRAMES = 90

const counted = (amount: number, things: string): string => `${amount.toLocaleString('en')} ${things}`

/** A peer in Node with a data folder: behind JSON-RPC if that is being timed, and else behind the library. */
function enter(trial: Trial, name: string, way: Omit<Entry, 'data'> = {}): Promise<User> {
  const start = trial.through === 'rpc' ? rpcUser : libraryUser
  return trial.admit(start(trial.build, { ...way, data: trial.path(name) }))
}

/** Returns how to join by the interface that is being timed. A browser is launched before the clock starts. */
async function guestOf(trial: Trial, host: User, name: string): Promise<() => Promise<User>> {
  if (trial.through !== 'page') return () => enter(trial, name, { via: host })
  const user = await trial.admit(pageUser(host))
  return () => user.open().then(() => user)
}

async function start(trial: Trial, { amounts, scene }: Inputs): Promise<void> {
  const path = trial.write('scene.yaml', scene())
  await trial.time('start', counted(amounts.sceneObjects, 'objects in a scene'), () =>
    enter(trial, 'founder', { scene: path })
  )
}

/** A guest builds beside a host, which acknowledges its edits. Then a newcomer arrives, and the guest returns. */
async function build(trial: Trial, { amounts: { objects: count }, objects }: Inputs): Promise<void> {
  const [things, wanted] = [counted(count, 'objects'), objects()]
  const host = await enter(trial, 'host', { scene: 'empty' })
  const arrive = await guestOf(trial, host, 'guest')
  const guest = await arrive()
  const ids = await trial.step('spawn', things, () => guest.run(tasks.spawnAll, wanted))
  await guest.run(tasks.seeAll, count)
  await trial.time('look', things, () => guest.run(tasks.lookInTurn, count))
  await trial.time('edit', things, () => guest.run(tasks.editAll, ids))
  await trial.time('edit', `one among ${things}`, () => guest.run(tasks.editInTurn, ids))
  await guest.leave()
  const seeAll = (entering: Promise<User>): Promise<User> =>
    entering.then(u => u.run(tasks.seeAll, count).then(() => u))
  if (trial.wants('join')) {
    const join = await guestOf(trial, host, 'newcomer')
    await (await trial.step('join', things, () => seeAll(join()))).leave()
  }
  if (!trial.wants('reopen') && !trial.wants('remove')) return
  // A page needs the host that serves it.
  const reopen = trial.through === 'page' ? arrive : await host.leave().then(() => () => enter(trial, 'guest'))
  const returned = await trial.step('reopen', things, () => seeAll(reopen()))
  await trial.time('remove', things, () => returned.run(tasks.removeAll, ids))
}

async function transfer(trial: Trial, { amounts: { assetBytes: length }, asset }: Inputs): Promise<void> {
  const [host, bytes] = [await enter(trial, 'host', { scene: 'empty' }), asset()]
  const guest = await (await guestOf(trial, host, 'guest'))()
  await trial.time('transfer', counted(length / 1000, 'kB'), async () =>
    guest.run(tasks.readAsset, { id: await host.run(tasks.addAsset, bytes), length })
  )
}

async function importByLibrary(trial: Trial, { amounts, model }: Inputs): Promise<void> {
  const [user, text] = [await enter(trial, 'user', { scene: 'empty' }), model()]
  await trial.time('import', counted(amounts.triangles, 'triangles'), () => user.run(tasks.importModel, text))
}

async function importByCommand(trial: Trial, { amounts, model }: Inputs): Promise<void> {
  const [triangles, path] = [counted(amounts.triangles, 'triangles'), trial.write('hills.obj', model())]
  await trial.time('import', triangles, () => trial.vorld('import', path, '--out', trial.path('hills.glb')))
  if (!trial.wants('transfer')) return
  const { invite } = await enter(trial, 'host', { scene: 'empty' })
  await trial.time('transfer', `${triangles}, with import`, () => trial.vorld('import', path, '--join', invite))
}

/** The page places the model, and so its host sees an object. */
async function importByPage(trial: Trial, { amounts, model }: Inputs): Promise<void> {
  const [host, path] = [await enter(trial, 'host', { scene: 'empty' }), trial.write('hills.obj', model())]
  const user = await trial.admit(pageUser(host))
  await user.open()
  await trial.time('import', `${counted(amounts.triangles, 'triangles')}, placed`, async () => {
    await user.page.setInputFiles('#import-file', path)
    await host.run(tasks.seeAll, 1)
  })
}

async function check(trial: Trial, { amounts: { sceneObjects: count }, scene, x3d }: Inputs): Promise<void> {
  for (const [ending, text] of Object.entries({ yaml: scene(), x3d: x3d() })) {
    const path = trial.write(`scene.${ending}`, text)
    await trial.time('check', `${counted(count, 'objects')} in ${ending.toUpperCase()}, for 10 s`, async () => {
      const { objects } = await trial.vorld<{ objects: object[] }>('check', path, '--time', '10')
      ok(objects.length >= count, `check lists ${objects.length} of ${count} objects`)
    })
  }
}

async function backUp(trial: Trial, { amounts: { objects: count }, objects }: Inputs): Promise<void> {
  const founder = await enter(trial, 'founder', { scene: 'empty' })
  await founder.run(tasks.spawnAll, objects())
  await founder.leave()
  const copy = (command: string, data: string) => async (): Promise<void> => {
    const printed = await trial.vorld<{ objects: number }>(command, trial.path('backup'), '--data', trial.path(data))
    strictEqual(printed.objects, count)
  }
  await trial.step('export', counted(count, 'objects'), copy('export', 'founder'))
  await trial.time('restore', counted(count, 'objects'), copy('restore', 'restored'))
}

/** A visitor opens a link, and walks in a circle among a crowd. A frame's time is the median of its script's. */
async function visit(trial: Trial, { amounts: { sceneObjects, avatars }, scene }: Inputs): Promise<void> {
  const host = await enter(trial, 'host', { scene: trial.write('scene.yaml', scene()) })
  const user = await trial.admit(pageUser(host))
  await trial.step('start', counted(sceneObjects, 'objects in a scene'), () => user.open())
  if (trial.wants('start')) trial.timings.at(-1)!.remark = `${Math.round((await user.bytes()) / 1000)} kB gzipped`
  if (!trial.wants('frame')) return
  await user.run(addCrowd, avatars)
  for (const key of ['w', 'a']) await user.page.keyboard.down(key)
  const frames = await user.run(drawFrames, FRAMES)
  trial.timings.push({
    feature: 'frame',
    input: `${counted(sceneObjects, 'objects')}, ${counted(avatars, 'avatars')}`,
    ms: quantile(
      frames.map(({ ms }) => ms),
      0.5
    ),
    remark: `${Math.max(...frames.map(({ drawCalls }) => drawCalls))} draw calls`
  })
}

const OF_OBJECTS: Story['features'] = ['spawn', 'look', 'edit', 'join', 'reopen', 'remove']

export const STORIES: Story[] = [
  { through: 'library', features: ['start'], tell: start },
  { through: 'library', features: OF_OBJECTS, tell: build },
  { through: 'library', features: ['import'], tell: importByLibrary },
  { through: 'library', features: ['transfer'], tell: transfer },
  { through: 'rpc', features: ['start'], tell: start },
  { through: 'rpc', features: OF_OBJECTS, tell: build },
  { through: 'command', features: ['export', 'restore'], tell: backUp },
  { through: 'command', features: ['import', 'transfer'], tell: importByCommand },
  { through: 'command', features: ['check'], tell: check },
  { through: 'page', features: ['start', 'frame'], tell: visit },
  { through: 'page', features: OF_OBJECTS, tell: build },
  { through: 'page', features: ['import'], tell: importByPage },
  { through: 'page', features: ['transfer'], tell: transfer }
]
