// Stores a small world in every format, for test/promises/stored.test.ts. Run it once for each version that changes one.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { zipSync } from 'fflate'
import { enterWorld, exportIdentity, importModel } from '../dist/src/index.js'
import { FOLDER, VORLD } from './rpc-peers.js'
import { fail, ROOT, run } from './run.js'

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
const [out, data] = [join(ROOT, 'test/promises/stored', version), join(FOLDER, 'data')]
if (!mkdirSync(out, { recursive: true })) fail(`version ${version} has its fixtures, and they must not change`)

const peer = await enterWorld({ data, keep: true, world: { scene: join(ROOT, 'examples/garden.yaml'), private: true } })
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
const paths = readdirSync(data, { recursive: true, withFileTypes: true })
  .filter(entry => entry.isFile() && !entry.name.startsWith('LOG'))
  .map(({ parentPath, name }) => join(parentPath, name))
writeFileSync(
  join(out, 'folder.zip'),
  zipSync(Object.fromEntries(paths.map(path => [relative(data, path), readFileSync(path)])))
)
process.exit(run(process.execPath, [VORLD, 'export', join(out, 'world.vorld'), '--data', data]) ? 0 : 1)
