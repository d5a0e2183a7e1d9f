// Stores small worlds in every format, for test/promises/. Run it once for each version that changes one.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { zipSync } from 'fflate'
import { enterWorld, exportIdentity, importModel } from '../dist/src/index.js'
import { FOLDER, VORLD } from '../dist/experiments/bench/harness/rpc-peers.js'
import { fail, ROOT, run } from './run.js'

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
const out = join(ROOT, 'test/promises/stored', version)

/** One thing of each kind. */
async function fresh(/** @type {string} */ data) {
  const peer = await enterWorld({
    data,
    keep: true,
    world: { scene: join(ROOT, 'examples/garden.yaml'), private: true }
  })
  const { levels } = await importModel({ 'sail.obj': Buffer.from('v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3') })
  const { id: model, kept } = peer.addAsset(levels)
  const boat = await peer.spawn({ name: 'boat', position: [3, 1, 4], props: { model, color: 'red' } })
  await peer.spawn({ name: 'mast', parent: boat.id, position: [0, 2, 0], behaviours: [{ type: 'spinner' }] })
  await boat.set({ props: { color: 'blue' } })
  await (await peer.spawn({ name: 'wreck' })).remove()
  await (await peer.spawn({ name: 'sword' })).take()
  await peer.transact(transaction => {
    transaction.issue('coins', 7)
    transaction.name('/harbour', { object: boat.id })
  })
  await peer.claimHome()
  await peer.save('level', { reached: 3 })
  await kept
  writeFileSync(join(out, 'scene.zip'), zipSync(await peer.exportScene(boat.id)))
  await peer.leave()
  writeFileSync(join(out, 'identity.txt'), `${await exportIdentity(data)}\n`)
}

/** What removals, deleted properties and racing edits leave behind. */
async function worn(/** @type {string} */ data) {
  const host = await enterWorld({ data, keep: true })
  const guests = [await enterWorld({ invite: host.invite }), await enterWorld({ invite: host.invite })]
  const spawnAll = (/** @type {string} */ name, /** @type {number} */ length, shared = false) =>
    Promise.all(Array.from({ length }, (_, at) => host.spawn({ name, shared, position: [1, 1, 1], props: { at } })))
  const [coins, boards, [list]] = [
    await spawnAll('coin', 30),
    await spawnAll('board', 8, true),
    await spawnAll('list', 1)
  ]
  await Promise.all(coins.filter((_, at) => at % 10 !== 5).map(coin => coin.remove()))
  for (let at = 0; at < 300; at++) await list.set({ props: { [`line${at}`]: at, [`line${at - 2}`]: undefined } })
  for (const board of boards) {
    await Promise.all(guests.map(async (guest, by) => guest.object(board.id)?.set({ props: { by } })))
    await sleep(300)
    await board.set({ props: { settled: board.props.by } })
  }
  const gift = await guests[0].spawn({ name: 'gift' })
  await gift.give(host.id)
  await sleep(1000)
  await host.object(gift.id)?.remove()
  await sleep(3000)
  for (const guest of guests) {
    await guest.leave()
    await sleep(5000)
  }
  await host.leave()
}

/** Two people's layers of each kind, across the edges of patches. */
async function land(/** @type {string} */ data) {
  const host = await enterWorld({ data, keep: true, at: [0, 0, 0] })
  const guest = await enterWorld({ invite: host.invite })
  await host.sculpt({ position: [0, 0, 0], radius: 6, by: -3 })
  await guest.sculpt({ position: [2, 0, 1], radius: 4, by: 1 })
  await guest.flatten({ position: [-16, 0, 3], radius: 5, height: 2.25 })
  await host.paint({ position: [-16, 0, 3], radius: 4, color: '#c2b280' })
  await guest.paint({ position: [-16, 0, 3], radius: 2, color: '#4d7c0f' })
  await sleep(3000)
  for (const peer of [guest, host]) await peer.leave()
}

const worlds = [
  { build: fresh, zip: 'folder.zip', checkpoint: 'world.vorld' },
  { build: worn, zip: 'worn.zip', checkpoint: 'worn.vorld' },
  { build: land, zip: 'land.zip', checkpoint: 'land.vorld' }
].filter(({ zip }) => !existsSync(join(out, zip)))
if (worlds.length === 0) fail(`version ${version} has its fixtures, and they must not change`)
mkdirSync(out, { recursive: true })
for (const { build, zip, checkpoint } of worlds) {
  const data = join(FOLDER, build.name)
  await build(data)
  const paths = readdirSync(data, { recursive: true, withFileTypes: true })
    .filter(entry => entry.isFile() && !entry.name.startsWith('LOG'))
    .map(({ parentPath, name }) => join(parentPath, name))
  writeFileSync(
    join(out, zip),
    zipSync(Object.fromEntries(paths.map(path => [relative(data, path), readFileSync(path)])))
  )
  if (!run(process.execPath, [VORLD, 'export', join(out, checkpoint), '--data', data])) process.exit(1)
}
process.exit()
