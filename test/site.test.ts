// `vorld site`, and Node peers that enter by its files.
import { once } from 'node:events'
import { cp, mkdir, readdir, readFile, symlink, writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { writeSite, type SiteOptions } from '../src/admin/site.js'
import { exportIdentity, importIdentity, type Peer } from '../src/index.js'
import { servePage } from '../src/platform/node/page.js'
import { eventually, namesSeenBy, refusal, scratchFolder, startPeer } from '../src/testing/peers.js'
import { honestRelay } from '../src/testing/relays.js'

const SCENE = {
  'yard.yaml': Buffer.from('objects:\n  - { name: sail, model: sail.obj, position: [1, 0, 2] }\n'),
  'sail.obj': Buffer.from('v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n')
}
const STRANGER = 'a'.repeat(52)

async function publish(options: Partial<SiteOptions> = {}) {
  const root = await scratchFolder()
  const [folder, data] = [join(root, 'public'), join(root, 'founder')]
  const write = (more: Partial<SiteOptions> = {}) => writeSite(folder, { data, page: false, ...more })
  const written = await write({ world: { scene: SCENE }, ...options })
  const server = createServer(servePage(folder, () => undefined, '/yard/')).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const stop = () => server.close().closeAllConnections()
  onTestFinished(stop)
  const site = `http://127.0.0.1:${(server.address() as { port: number }).port}/yard`
  return { ...written, root, folder, data, write, site, stop }
}

const sailOf = (peer: Peer) => peer.object('sail')!.props.model as string
const isGlb = (bytes: Uint8Array) => Buffer.from(bytes).subarray(0, 4).toString() === 'glTF'

test('visitors build apart with no founder, and have everything when they meet', async () => {
  const relay = await honestRelay()
  const { site, root, invite, world, stop } = await publish({ network: { rendezvous: [relay.url] } })
  const ada = await startPeer({ site, data: join(root, 'ada'), name: 'Ada' })
  expect([ada.world.id, isGlb(await ada.readAsset(sailOf(ada)))]).toEqual([world.id, true])
  await ada.spawn({ name: 'hut' })
  await ada.save('score', 3)
  const [level] = await Promise.all([
    ada.saved('level'),
    expect(ada.transact(t => t.count('coins'))).rejects.toThrow(refusal('unreachable', /paused/))
  ])
  expect(level).toBeNull()
  await ada.leave()

  const bo = await startPeer({ site: `${site}/index.html`, name: 'Bo' })
  await bo.spawn({ name: 'well' })
  expect(bo.object('hut')).toBeUndefined()
  stop()
  vi.spyOn(console, 'warn').mockImplementation(() => {})
  const back = await startPeer({ site, data: join(root, 'ada'), name: 'Ada' })
  const cy = await startPeer({ invite, name: 'Cy' })
  for (const peer of [back, bo, cy]) await eventually(() => expect(peer.look().objects).toHaveLength(3))
  expect(namesSeenBy(cy)).toEqual(['Ada', 'Bo'])
  expect([await back.saved('score'), isGlb(await cy.readAsset(sailOf(cy)))]).toEqual([3, true])
})

test('writing it again revises the world, which those who are there get from the next visitor, models too', async () => {
  const { site, root, world, write } = await publish()
  const data = join(root, 'ada')
  await (await startPeer({ site, data })).leave()
  const bo = await startPeer({ site })
  const before = sailOf(bo)
  const scene = { ...SCENE, 'sail.obj': Buffer.from('v 0 0 0\nv 1 0 0\nv 0 5 0\nf 1 2 3\n') }
  const revised = (await write({ world: { scene, maxSpeed: 9 } })).world
  expect(revised).toMatchObject({ id: world.id, maxSpeed: 9 })
  expect((await startPeer({ site, data, invite: bo.invite })).world).toEqual(revised)
  await eventually(() => expect(bo.world).toEqual(revised))
  expect([sailOf(bo) === before, isGlb(await bo.readAsset(sailOf(bo)))]).toEqual([false, true])
})

test('a keeper who has never met the founder votes, on its own first disk alone', async () => {
  const { site, root, write } = await publish()
  const [data, elsewhere] = [join(root, 'keeper'), join(root, 'elsewhere')]
  const first = await startPeer({ site, data })
  await first.leave()
  await importIdentity(elsewhere, await exportIdentity(data))
  expect(await write({ keeper: first.id })).toMatchObject({ awaitsKeeper: false })

  const [keeper, twin] = await Promise.all([startPeer({ site, data }), startPeer({ site, data: elsewhere })])
  const guest = await startPeer({ invite: keeper.invite })
  const coins = `${keeper.id}/coins`
  await keeper.transact(t => t.issue(coins, 5, guest.id))
  const crate = await guest.spawn({})
  await crate.give(keeper.id)
  await eventually(() => expect(keeper.object(crate.id)?.owner).toBe(keeper.id))
  await expect(twin.transact(t => t.count(coins, guest.id))).rejects.toThrow(refusal('unreachable', /paused/))

  await write({ keeper: first.id })
  await keeper.leave()
  const back = await startPeer({ site, data })
  expect(await back.transact(t => t.count(coins, guest.id))).toBe(5)
})

test('a ledger that holds something passes to the keeper when the two meet', async () => {
  const { site, root, data, write } = await publish()
  const keeper = await startPeer({ site, data: join(root, 'keeper') })
  const founder = await startPeer({ data })
  await founder.transact(t => t.issue('coins', 7, keeper.id))
  await founder.leave()
  expect(await write({ keeper: keeper.id })).toMatchObject({ awaitsKeeper: true })

  const back = await startPeer({ data, invite: keeper.invite })
  await eventually(() => expect(keeper.stats().keeping.voters).toEqual([keeper.id]))
  await back.leave()
  expect(await keeper.transact(t => t.count('coins'))).toBe(7)
})

test('a refused revision does not hand the ledger over', async () => {
  const { data, write } = await publish()
  await expect(write({ keeper: STRANGER, world: { maxSpeed: 500 } })).rejects.toThrow(refusal('bad-option', /at most/))
  const founder = await startPeer({ data })
  expect(founder.decrees()).toEqual([])
  expect(await founder.transact(t => t.count('coins'))).toBe(0)
})

test("a private site's files show nothing, and its link needs the invite", async () => {
  const { site, folder, invite } = await publish({ world: { scene: SCENE, private: true } })
  const [model] = await readdir(join(folder, 'models'))
  expect(isGlb(await readFile(join(folder, 'models', model)))).toBe(false)
  expect(Object.keys(JSON.parse(await readFile(join(folder, 'world.json'), 'utf8')))).toEqual([
    'format',
    'world',
    'sealed'
  ])
  await expect(startPeer({ site })).rejects.toThrow(refusal('bad-invite', /private/))
  const peer = await startPeer({ invite: `${site}/#${invite}` })
  expect(isGlb(await peer.readAsset(sailOf(peer)))).toBe(true)
})

test(
  'a private site lets people meet with no founder, and after an expulsion only its new link does',
  { tags: 'long' },
  async () => {
    const relay = await honestRelay()
    const network = { rendezvous: [relay.url] }
    const { site, root, data, invite, write } = await publish({ world: { scene: 'empty', private: true }, network })
    const visit = (name: string, link = invite) =>
      startPeer({ invite: `${site}/#${link}`, data: join(root, name), name })
    const ada = await visit('Ada')
    const eve = await visit('Eve')
    await eventually(() => expect(namesSeenBy(ada)).toEqual(['Eve']))
    await eve.leave()
    const founder = await startPeer({ data, invite: ada.invite })
    await founder.decree({ ban: eve.id })
    await Promise.all([founder.leave(), ada.leave()])

    const renewed = (await write()).invite
    await Promise.all([
      expect(visit('Eve')).rejects.toThrow(refusal('banned')),
      expect(visit('Eve again')).rejects.toThrow(refusal('bad-invite', /revoked/))
    ])
    const [back] = await Promise.all([visit('Ada'), visit('Bo', renewed)])
    await eventually(() => expect(namesSeenBy(back)).toEqual(['Bo']))
  }
)

test('a folder from before the last writing takes nothing back that the site holds', async () => {
  const { site, root, folder, data, invite, write } = await publish({ world: { scene: 'empty', private: true } })
  const backup = join(root, 'backup')
  await cp(data, backup, { recursive: true })
  const founder = await startPeer({ data })
  await founder.decree({ ban: STRANGER })
  await founder.revokeInvite(invite)
  await founder.leave()
  const iceServers = ['stun:127.0.0.1:9']
  const latest = await write({ world: { maxSpeed: 9 }, network: { iceServers } })

  const rendezvous = ['ws://127.0.0.1:9/']
  const again = await write({ data: backup, network: { rendezvous } })
  await expect(startPeer({ invite: `${site}/#${invite}` })).rejects.toThrow(refusal('bad-invite', /revoked/))
  const peer = await startPeer({ invite: `${site}/#${again.invite}` })
  expect([peer.world, peer.network, peer.decrees()]).toMatchObject([
    latest.world,
    { rendezvous, iceServers },
    [{ ban: STRANGER }]
  ])

  const file = join(folder, 'world.json')
  const held = JSON.parse(await readFile(file, 'utf8'))
  await writeFile(file, JSON.stringify({ ...held, format: 2 }))
  await expect(write()).rejects.toThrow(refusal('version'))
  await writeFile(file, JSON.stringify({ ...held, sealed: 'altered' }))
  expect((await write()).world).toEqual(latest.world)
})

test('altered files are refused by name', async () => {
  const { site, folder } = await publish({ network: { rendezvous: ['ws://127.0.0.1:9'] } })
  const file = join(folder, 'world.json')
  const text = await readFile(file, 'utf8')
  const { data, ...rest } = JSON.parse(text)
  const altered = [{ network: undefined }, { models: {} }, { definition: data.definition.slice(4) }]
  for (const content of [
    text.slice(0, 200),
    ...altered.map(change => JSON.stringify({ ...rest, data: { ...data, ...change } }))
  ]) {
    await writeFile(file, content)
    await expect(startPeer({ site })).rejects.toThrow(refusal('bad-site', /world.json was cut short or altered/))
  }
  await writeFile(file, JSON.stringify({ ...rest, format: 2 }))
  await expect(startPeer({ site })).rejects.toThrow(refusal('version'))
  await expect(startPeer({ site: `${site}/nowhere` })).rejects.toThrow(refusal('bad-site', /There is no/))

  // As a host that minifies it, or a checkout on Windows, would serve it.
  await writeFile(file, `\ufeff${JSON.stringify({ ...rest, data })}\r\n`)
  for (const name of await readdir(join(folder, 'models'))) await writeFile(join(folder, 'models', name), 'glTF')
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {})
  const peer = await startPeer({ site })
  const [stop, onLevel] = [new AbortController(), vi.fn()]
  const reading = peer.readAsset(sailOf(peer), { signal: stop.signal, onLevel })
  await eventually(() => expect(warn).toHaveBeenCalledWith(expect.stringMatching(/\.bin is missing or altered/)))
  stop.abort()
  await expect(reading).rejects.toThrow(refusal('aborted'))
  expect(onLevel).not.toHaveBeenCalled()
})

test('nothing of the user is overwritten or published', async () => {
  const { root, folder, data, write } = await publish()
  const world = { scene: 'empty' }
  await expect(write({ data: join(root, 'typo'), world })).rejects.toThrow(refusal('foreign-world', /another world/))
  await expect(write({ data: join(folder, 'keys'), world })).rejects.toThrow(refusal('bad-option', /outside/))
  await symlink(folder, join(root, 'link'), 'junction')
  await expect(write({ data: join(root, 'link/new/keys'), world })).rejects.toThrow(refusal('bad-option', /outside/))
  await writeFile(join(folder, 'index.html'), 'mine')
  await expect(write({ page: true })).rejects.toThrow(refusal('bad-option', /page of its own/))

  const other = join(root, 'other')
  await mkdir(other)
  await writeFile(join(other, 'CNAME'), 'example.org')
  for (let run = 0; run < 2; run++) await writeSite(other, { data, page: true })
  expect((await readdir(other)).sort()).toEqual([
    'CNAME',
    'THIRD-PARTY-LICENSES.txt',
    'assets',
    'index.html',
    'models',
    'sw.js',
    'world.json'
  ])
})
