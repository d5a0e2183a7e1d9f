import { expect, onTestFinished, test, vi } from 'vitest'
import { createSimulation, type EnterOptions, type Peer } from '../../../testing/index.js'

async function gather(...all: EnterOptions[]) {
  const sim = createSimulation()
  onTestFinished(sim.close)
  const peers: Peer[] = [await sim.enterWorld({ name: 'Host', data: 'host', world: { aoi: 50 }, ...all[0] })]
  for (const options of all.slice(1)) peers.push(await sim.enterWorld({ invite: peers[0].invite, ...options }))
  await sim.run(2)
  return { sim, peers }
}

function consoleLines(method: 'warn' | 'error'): unknown[][] {
  const spy = vi.spyOn(console, method).mockImplementation(() => {})
  onTestFinished(() => spy.mockRestore())
  return spy.mock.calls
}

test('each way in which an object goes out of sight is told apart', async () => {
  const { sim, peers } = await gather({}, {}, {})
  const [host, guest, other] = peers
  const names = ['kept', 'removed', 'stowed', 'decree']
  const [kept, removed, stowed, decreed] = await Promise.all(
    names.map(name => guest.spawn({ name, position: [3, 0, 4] }))
  )
  await guest.spawn({ name: 'part', parent: removed.id })
  await host.spawn({ position: [-20, 0, 0], size: [8, 8, 8], container: true })
  await host.spawn({ name: 'container', position: [-20, 0, 0] })
  await host.spawn({ name: 'too-far', position: [70, 0, 0] })
  await other.spawn({ name: 'expired', lasting: false })
  await Promise.all([removed.remove(), stowed.take(), host.decree({ remove: decreed.id })])
  sim.crash(other)
  await sim.run(20)
  for (const why of ['removed', 'stowed', 'decree', 'container', 'too-far', 'expired'])
    expect(host.explain(why)).toMatchObject({ kind: 'object', seen: false, why })
  expect(host.explain('part').why).toBe('removed')
  expect(host.explain(removed.id).message).toBe(
    `The object "removed" (${removed.id}) is not seen, because it was removed.`
  )
  expect(host.explain('too-far').message).toMatch(/70 m away, and the radius is 50 m/)
  expect(host.explain('kept')).toMatchObject({ id: kept.id, seen: true, why: 'in-view', distance: 5, authority: null })
  expect(host.explain('nothing')).toMatchObject({ kind: 'unknown', id: null, why: 'unknown', distance: null })
  await host.decree({ ban: guest.id })
  await sim.run(1)
  expect([host.explain('kept').why, host.explain(guest.id).why]).toEqual(['banned', 'banned'])
  expect(() => host.explain(7 as never)).toThrow(/id or name/)
})

test("so is each way in which a peer does, and a peer's own standing", async () => {
  const { sim, peers } = await gather(
    {},
    { name: 'in-view' },
    { name: 'no-avatar', avatar: false },
    { name: 'container', at: [-20, 0, 0] },
    { name: 'too-far', at: [140, 0, 0] },
    { name: 'gone' }
  )
  const [host, ...others] = peers
  await host.spawn({ position: [-20, 0, 0], size: [8, 8, 8], container: true })
  sim.partition(peers.slice(-1))
  await sim.run(15)
  for (const { id, avatar } of others) {
    expect(host.explain(avatar.name)).toMatchObject({ kind: 'avatar', id, why: avatar.name })
    expect(host.explain(id).seen).toBe(host.look().peers.some(seen => seen.id === id))
  }
  expect(peers.map(peer => peer.explain().why)).toEqual([
    'in-view',
    'in-view',
    'no-avatar',
    'container',
    'too-far',
    'alone'
  ])
  expect(host.explain(host.id)).toEqual(host.explain())
})

test('what waits is listed with its cause, until it is answered', async () => {
  const { sim, peers } = await gather({}, { at: [30, 0, 0] })
  const [host, guest] = peers
  const { id } = await host.spawn({ name: 'door', shared: true, behaviours: [{ type: 'switch' }] })
  const door = await sim.until(() => guest.object(id)?.authority === host.id && guest.object(id))
  sim.partition([guest])
  const calls = [
    door.set({ scale: 2 }),
    door.set({ scale: 3 }),
    door.tell('toggle'),
    guest.balances(),
    guest.resolve('/a'),
    guest.save('a', 1)
  ]
  const answers = Promise.allSettled(calls)
  await sim.run(0.5)
  const brief = (what?: string) =>
    guest
      .explain(what)
      .waiting.map(({ call, count, why }) => `${count} ${call} ${why}`)
      .sort()
  expect(brief('door')).toEqual(['1 tell authority', '2 edit witnesses'])
  expect(brief()).toEqual([
    '1 balances voters',
    '1 save witnesses',
    '1 tell authority',
    '1 transact voters',
    '2 edit witnesses'
  ])
  expect(guest.explain().waiting.find(({ call }) => call === 'transact')!.message).toBe(
    `1 call of transact has waited 0.5 s for an answer from the ledger's voters: "Host" (${host.id}).`
  )
  expect(guest.explain('door').message).toMatch(/30 m away\. It is run by "Host".*2 edits .* have waited 0\.5 s/)
  await answers
  expect(guest.explain().message).toMatch(/No call waits\. The ledger is paused/)
  guest.balances().catch(() => {})
  expect(brief()).toEqual(['1 balances no-quorum'])
})

test('the authority is named as it passes on, and a behaviour that nobody has is warned of once', async () => {
  const printed = consoleLines('warn')
  const { sim, peers } = await gather({ behaviours: { npc: {} } }, { at: [20, 0, 0] }, { at: [0, 0, 30] })
  const [host, guest, deaf] = peers
  const warnings: unknown[] = []
  guest.on('warning', warning => warnings.push(warning))
  for (const name of ['guard', 'cook']) await host.spawn({ name, position: [19, 0, 0], behaviours: [{ type: 'npc' }] })
  await host.spawn({ name: 'fan', behaviours: [{ type: 'spinner' }] })
  await sim.run(30)
  expect(peers.flatMap(peer => ['guard', 'fan'].map(name => peer.object(name)!.authority))).toEqual(
    Array(6).fill(host.id)
  )
  expect([warnings, printed, guest.explain('guard').fault]).toEqual([[], [], null])

  sim.crash(host)
  await sim.run(90)
  const fault = { problem: 'missing-behaviour', behaviour: 'npc' }
  expect(deaf.object('fan')!.authority).toBe(guest.id)
  expect(guest.explain('guard')).toMatchObject({ seen: true, authority: null, fault })
  expect(warnings).toMatchObject([{ ...fault, object: { behaviours: ['npc'] } }])
  expect(printed).toEqual([[expect.stringMatching(/rests, since this peer lacks the behaviour "npc"/)]])
})

test('older code, a revised scene and a followed object are explained too', async () => {
  const printed = consoleLines('warn')
  const guard = { name: 'guard', behaviours: [{ type: 'npc' }] }
  const npc = (version: number) => ({ npc: { version, state: () => ({ version }) } })
  const world = { aoi: 50, scene: { objects: [guard, { name: 'wall' }] } }
  const { sim, peers } = await gather({ world, behaviours: npc(2) }, { behaviours: npc(1) })
  const [host, guest] = peers
  await guest
    .follow((await host.spawn({ position: [900, 0, 0] })).id)
    .then(({ id }) =>
      expect(guest.explain(id)).toMatchObject({ why: 'too-far', message: expect.stringMatching(/It is followed/) })
    )
  await host.revise({ scene: { objects: [guard] } })
  await sim.until(() => guest.explain('wall').why === 'revised')
  expect(guest.explain('guard')).toMatchObject({
    authority: host.id,
    fault: null,
    message: expect.stringMatching(/an older version/)
  })
  await host.leave()
  await sim.until(() => printed.length > 0)
  expect(guest.explain('guard')).toMatchObject({
    authority: null,
    fault: { problem: 'old-behaviour', behaviour: 'npc' }
  })
  guest.define(npc(2))
  await sim.until(() => guest.object('guard')!.authority === guest.id)
})

test("a behaviour's errors go to the listener, or else to the console, where a flood hides no other", async () => {
  const printed = consoleLines('error')
  const fail = (): never => {
    throw new RangeError('broken')
  }
  const { sim, peers } = await gather({ behaviours: { noisy: { tick: fail }, rare: { messages: { fail } } } })
  const [host] = peers
  const [, rare] = await Promise.all(['noisy', 'rare'].map(type => host.spawn({ behaviours: [{ type }] })))
  await sim.run(3)
  await rare.tell('fail')
  await sim.run(0.1)
  expect(printed.map(([line]) => /"(\w+)"/.exec(line as string)![1])).toEqual([...Array(5).fill('noisy'), 'rare'])
  expect(host.explain(rare.id)).toMatchObject({
    fault: { problem: 'threw', behaviour: 'rare' },
    message: expect.stringMatching(/threw: broken/)
  })

  const errors: unknown[] = []
  host.on('error', event => event.behaviour === 'rare' && errors.push(event))
  void rare.tell('fail')
  void rare.remove()
  await sim.run(20)
  expect(errors).toMatchObject([{ object: rare, error: new RangeError('broken') }])
  expect(printed).toHaveLength(6)
})
