import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createBot, createSimulation, type EnterOptions, type Peer, type SimulationOptions } from './index.js'

const refusal = (code: string, message = /./) =>
  expect.objectContaining({ code, message: expect.stringMatching(message) })

async function gather(count: number, options: SimulationOptions = {}, { world, ...each }: EnterOptions = {}) {
  const sim = createSimulation(options)
  onTestFinished(sim.close)
  const peers: Peer[] = [await sim.enterWorld({ ...each, world, data: 'host' })]
  while (peers.length < count)
    peers.push(await sim.enterWorld({ ...each, invite: peers[0].invite, data: `guest${peers.length}` }))
  await sim.until(() => peers.every(peer => peer.look().peers.length === count - 1))
  return { sim, peers }
}

test('a seed gives one run, with its physics and its scene files, and another seed another', async () => {
  async function story(seed: number): Promise<string> {
    const { sim, peers } = await gather(3, { seed, loss: 0.1, jitterMs: 30 })
    const told: unknown[] = []
    for (const name of ['move', 'add', 'change', 'chat'] as const)
      peers[2].on(name, event => told.push(JSON.stringify([sim.now, event])))
    sim.every(1, () => peers[1].chat(`${sim.random()}`))
    void createBot(peers[1]).goTo([20, 0, 0])
    const box = await peers[0].spawn({ position: [-5, 3, -5], body: 'dynamic' })
    await peers[1].spawnScene(await peers[0].exportScene(box.id), [9, 0, 9])
    await sim.run(5)
    expect(peers[2].object(box.id)!.position[1]).toBeCloseTo(0.5, 1)
    return JSON.stringify([peers[0].invite, peers.map(peer => peer.stats()), told])
  }
  const [first, again, other] = await Promise.all([story(1), story(1), story(2)])
  expect(again).toBe(first)
  expect(other).not.toBe(first)
})

test('time passes only for a call, and as the network takes it, whatever timers the runner fakes', async () => {
  const { sim, peers } = await gather(2, { latencyMs: 200 })
  const before = sim.now
  await new Promise(resolve => setTimeout(resolve, 20))
  expect(sim.now).toBe(before)
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const heard = new Promise(resolve => peers[1].on('message', resolve))
  peers[0].send('ping')
  expect(await sim.until(heard)).toMatchObject({ data: 'ping', from: { id: peers[0].id } })
  expect(sim.now - before).toBeGreaterThanOrEqual(0.2)
  expect(sim.now - before).toBeLessThan(0.35)
  // Rates count virtual time too.
  for (let line = 0; line < 30; line++) await sim.run(0.5).then(() => peers[0].chat('hello'))
  expect(() => Array.from({ length: 30 }, () => peers[0].chat('hello'))).toThrow(refusal('too-fast'))
})

test('each kind of call is answered', async () => {
  const counter = { drives: ['n'], messages: { add: self => self.set({ n: (self.props.n ?? 0) + 1 }) } }
  const { peers } = await gather(2, {}, { world: { scene: 'playground' }, behaviours: { tally: counter } })
  const [ann, bo] = peers
  expect(bo.look().objects.length).toBeGreaterThan(0)
  const thing = await ann.spawn({ name: 'thing', behaviours: [{ type: 'tally' }] })
  await bo.object(thing.id)!.tell('add')
  await thing.give(bo.id)
  await bo.object(thing.id)!.take()
  expect(await bo.inventory()).toMatchObject([{ name: 'thing' }])
  const { id, kept } = ann.addAsset(Uint8Array.of(1, 2, 3))
  await kept
  await bo.teleport([5000, 0, 0])
  expect([...(await bo.readAsset(id))]).toEqual([1, 2, 3])
  await expect(bo.createCode()).rejects.toEqual(refusal('unreachable', /simulation/))
  await expect(bo.spawn({ postion: [] } as never)).rejects.toEqual(refusal('bad-option'))
  await bo.leave()
  await expect(bo.save('a', 1)).rejects.toEqual(refusal('left'))
})

test('a partition parts views and pauses the ledger, and healing merges the edits', async () => {
  const { sim, peers } = await gather(4)
  const { id } = await peers[0].spawn({ shared: true })
  await sim.until(() => peers.every(peer => peer.object(id)))
  sim.partition(peers.slice(2))
  await Promise.all([0, 3].map(index => peers[index].object(id)!.set({ props: { [`by${index}`]: true } })))
  await expect(peers[3].balances()).rejects.toEqual(refusal('unreachable'))
  await expect(sim.enterWorld({ invite: peers[3].invite })).rejects.toEqual(refusal('unreachable'))
  expect(peers.map(peer => peer.look().peers.length)).toEqual([1, 1, 1, 1])
  expect(peers[0].object(id)!.props).toEqual({ by0: true })
  sim.heal()
  await sim.until(() => peers.every(peer => Object.keys(peer.object(id)!.props).length === 2))
})

test('a crash is silent where a leave is told, and a restart has its disk', async () => {
  const { sim, peers } = await gather(3)
  const [host, guest, other] = peers
  const { id } = await guest.spawn({ props: { a: 1 } })
  await host.transact(transaction => transaction.issue('coins', 3, guest.id))
  await expect(sim.enterWorld({ data: 'host' })).rejects.toEqual(refusal('data-in-use'))
  const pending = host.save('late', 1).catch(error => error.code)
  sim.crash(host)
  await other.leave()
  await sim.run(0.5)
  expect([await pending, guest.look().peers.map(({ id }) => id)]).toEqual(['left', [host.id]])
  sim.crash(guest)

  const again = await sim.enterWorld({ data: 'host' })
  expect([again.id, again.world.id, again.object(id)?.props.a]).toEqual([host.id, host.world.id, 1])
  expect(await (await sim.enterWorld({ invite: host.invite, data: 'guest1' })).balances()).toEqual({ coins: 3 })
})

test('a private world keeps out an expelled visitor with a new key, and an invite that has expired', async () => {
  const { sim, peers } = await gather(3, {}, { world: { private: true } })
  const [host, stayer, troll] = peers
  const [old, brief] = [host.invite, stayer.createInvite({ expiresIn: 60 })]
  const late = await sim.enterWorld({ invite: brief })
  await sim.until(() => host.members().some(({ id, invitedBy }) => id === late.id && invitedBy === stayer.id))
  const told = new Promise(resolve => troll.on('expelled', resolve))
  await host.decree({ ban: troll.id })
  expect(await sim.until(told)).toMatchObject({ reason: 'banned' })
  await sim.run(60)
  await expect(sim.enterWorld({ invite: old })).rejects.toEqual(refusal('bad-invite', /revoked/))
  await expect(sim.enterWorld({ invite: brief })).rejects.toEqual(refusal('bad-invite', /expired/))
  await expect(sim.enterWorld({ invite: host.invite, data: 'guest2' })).rejects.toEqual(refusal('banned'))
  expect(
    host
      .look()
      .peers.map(({ id }) => id)
      .sort()
  ).toEqual([stayer.id, late.id].sort())

  const dismissed = new Promise(resolve => late.on('expelled', resolve))
  await stayer.revokeInvite(brief, { expel: true })
  expect(await sim.until(dismissed)).toMatchObject({ reason: 'invite' })
  const twin = await gather(3, {}, { world: { private: true } })
  expect(twin.peers[1].createInvite({ expiresIn: 60 })).toBe(brief)
})

test('a revision and a ban reach those who were cut off', async () => {
  const { sim, peers } = await gather(3)
  const [host, guest, troll] = peers
  sim.partition([guest, troll])
  await host.revise({ maxSpeed: 5, scene: { objects: [{ name: 'wall' }] }, iceServers: ['stun:127.0.0.1:3478'] })
  await host.decree({ ban: troll.id })
  const told = new Promise(resolve => troll.on('expelled', resolve))
  await sim.run(10)
  expect(guest.world.maxSpeed).toBe(20)
  sim.heal()
  await sim.until(() => guest.world.maxSpeed === 5 && guest.object('wall') && guest.network.iceServers.length === 1)
  expect(await sim.until(told)).toMatchObject({ reason: 'banned' })
})

test("a timer's error fails the run, and a game that keeps calling does not outlive its test", async () => {
  const { sim, peers } = await gather(2)
  sim.after(1, () => expect(1).toBe(2))
  await expect(sim.run(5)).rejects.toThrow(/expected 1 to be 2/)
  await expect(sim.until(() => false, 2)).rejects.toEqual(refusal('aborted', /2 s.*seed 1/))
  const thing = await peers[0].spawn()
  sim.every(0.05, () => thing.set({ props: { at: sim.now } }))
  await sim.run(1)
  const ended = sim.now
  await new Promise(resolve => setTimeout(resolve))
  expect(sim.now).toBeCloseTo(ended + 60)
})

test('bad input is refused by name', async () => {
  for (const options of [{ los: 1 }, { loss: 1 }, { seed: 0.5 }, { latencyMs: [9, 1] }, { latencyMs: '5' }])
    expect(() => createSimulation(options as never)).toThrow(refusal('bad-option'))
  const { sim, peers } = await gather(1)
  const stranger = (await gather(1, { seed: 2 })).peers[0]
  expect(() => sim.partition([stranger])).toThrow(refusal('bad-option', /this simulation/))
  expect(() => sim.every(0, () => {})).toThrow(refusal('bad-option'))
  await expect(sim.run(NaN)).rejects.toEqual(refusal('bad-option'))
  await expect(sim.enterWorld({ invite: stranger.invite })).rejects.toEqual(refusal('unreachable'))
  sim.close()
  // Vitest fails the run on an unhandled rejection.
  void peers[0].save('late', 1)
  await expect(sim.run(1)).rejects.toEqual(refusal('left', /closed/))
})

test('it loads nothing of libp2p', async () => {
  // The package is bundled, so libp2p is known by its protocol's name.
  const hook = `export const load = async (url, context, next) => {
    const module = await next(url, context)
    if (String(module.source).includes('/multistream/1.0.0')) throw new Error('libp2p in ' + url)
    return module
  }`
  const program = `
    (await import('node:module')).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)})
    const sim = (await import('vorld/testing')).createSimulation()
    const host = await sim.enterWorld({ world: { scene: { objects: [] } } })
    await (await sim.enterWorld({ invite: host.invite })).spawn()
    console.log(await import('vorld').then(() => 'unguarded', () => 'guarded'))`
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program])
  expect(stdout).toBe('guarded\n')
})
