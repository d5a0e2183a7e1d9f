// What a peer may write, whether it goes through the library or has been modified to send anything.
import { describe, expect, test } from 'vitest'
import { notice } from '../../src/messaging/messages.js'
import { payloadOf } from '../../src/messaging/router.js'
import { encode } from '../../src/wire/schema.js'
import { seededRandom } from '../../overlay/index.js'
import type { SimulatedPeer } from '../../sim/index.js'
import * as limit from '../../src/model/limits.js'
import { UPRIGHT, ZERO } from '../../src/model/maths.js'
import type { Json, ObjectOptions } from '../../src/model/objects.js'
import { MAX_COUNT, MAX_SECONDS, type Draft } from '../../src/wire/record-codec.js'
import type { State } from '../../src/wire/records.js'
import { Proofs } from '../../src/wire/proofs.js'
import { topicOf } from '../../src/world/replication/topics.js'
import { answers, wiringOf, holding, inSight, outcome, Stage, view, type Spot } from './stage.js'

const spot = { zone: 0, tileX: 0, tileZ: 0 }
const place = { position: [9, 9, 9], rotation: UPRIGHT, velocity: ZERO, spin: ZERO, zone: 0, basis: 0 } as const
const WAYS = ['gossip', 'push', 'copy'] as const

const edit = (id: string, props: Record<string, Json>, deleted: string[] = []): Draft => ({
  kind: 'edit',
  id,
  clock: 5,
  zone: 0,
  changes: { props },
  deleted
})

function state(id: string, fields: Partial<State>): Draft {
  const flags = { isAsleep: false, isExpired: false, place: undefined }
  return { kind: 'state', id, epoch: 50, sequence: 50, mode: 'free', authority: 0, memory: {}, ...flags, ...fields }
}

/** Signs the record as the last peer, under any incarnation id, and hands it to the others. Gives their verdicts on gossip. */
function forge(
  stage: Stage,
  draft: Draft,
  way: (typeof WAYS)[number],
  incarnation?: number,
  victims = stage.peers.slice(0, -1)
): string[] {
  const forger = stage.peers.at(-1)!
  const proofs = new Proofs(
    { ...forger.peerRecord, incarnation: incarnation ?? forger.peerRecord.incarnation },
    stage.tap(forger).options.host,
    wiringOf(forger).proofs.provenance,
    () => false
  )
  const proof = proofs.sign([proofs.write(draft)])
  const news = { tileId: spot, publisher: 1, receipt: undefined, proof: proof.bytes }
  if (way === 'gossip') return victims.map(peer => peer.world.gossiped(peer.now, topicOf(1, 0), encode(notice, news)))
  const offers = [{ id: proof.records[0].id, hash: 1, fingerprints: [proof.fingerprint] }]
  const payload =
    way === 'push'
      ? payloadOf({ kind: 'push', ageMs: 0, notice: news })
      : payloadOf(
          { kind: 'proof', ageMs: 0, proof: proof.bytes },
          { kind: 'take', isReply: false, isHandedOn: false, token: 0, offers }
        )
  for (const peer of victims) forger.overlay.sendToLink(forger.now, peer.peerRecord.incarnation, payload)
  return []
}

function records(peer: SimulatedPeer): unknown {
  return peer.world.holdings(peer.now).map(({ view, hash, isRemoved }) => ({ view, hash, isRemoved }))
}

describe('a modified peer', () => {
  const typed: ObjectOptions = { shared: true, types: { n: 'number' }, props: { n: 1 } }
  const counter: ObjectOptions = { behaviours: [{ type: 'counter' }], types: { count: 'number' } }

  test.each(WAYS)('is heard by %s while it keeps to its rights', way => {
    const stage = new Stage()
    const id = stage.spawn(stage.peers[0], typed)
    expect(forge(stage, edit(id, { n: 2 }), way)).not.toContain('reject')
    stage.wait(1)
    expect(view(stage.peers[0], id).props).toEqual({ n: 2 })
  })

  test.each<[string, ObjectOptions, (id: string) => Draft]>([
    ['edit what is not shared', {}, id => edit(id, { n: 2 })],
    ['remove what is shared', { shared: true }, id => ({ kind: 'removal', id, tileId: spot })],
    ['move what no behaviour moves', counter, id => state(id, { place })],
    ['set what no behaviour drives', counter, id => state(id, { memory: { props: { other: [0, 1] } } })],
    ['break a type by a state', counter, id => state(id, { memory: { props: { count: [0, 'text'] } } })],
    ['break a type by an edit', typed, id => edit(id, { n: 'text' })],
    ['delete a typed property', typed, id => edit(id, {}, ['n'])],
    ['pin what is shared', { shared: true }, id => state(id, { mode: 'pinned', authority: 7 })],
    ['expire what lasts', { shared: true }, id => state(id, { isExpired: true })]
  ])('cannot %s, and such gossip is ignored', (_, options, draftFor) => {
    const stage = new Stage()
    const id = stage.spawn(stage.peers[0], options)
    const before = stage.peers.map(records)
    expect(WAYS.flatMap(way => forge(stage, draftFor(id), way))).toEqual(['ignore', 'ignore'])
    stage.wait(1)
    expect(stage.peers.map(records)).toEqual(before)
  })

  test('cannot add a part to what is not shared', () => {
    const stage = new Stage()
    const [ada] = stage.peers
    const [own, shared] = [stage.spawn(ada), stage.spawn(ada, { shared: true })]
    for (const parent of [own, shared])
      for (const way of WAYS) forge(stage, { kind: 'definition', serial: 1, zone: 0, blueprint: { parent } }, way)
    stage.wait(1)
    expect(ada.world.look(ada.now).flatMap(({ parent }) => parent ?? [])).toEqual([shared])
  })

  test('that says a living creator has gone is put right', () => {
    const stage = new Stage()
    const id = stage.spawn(stage.peers[0], { lasting: false })
    forge(stage, state(id, { isExpired: true }), 'gossip')
    expect(inSight(stage.peers[1])).toEqual([])
    stage.wait(5)
    expect(inSight(stage.peers[1])).toEqual([id])
  })

  test.each([
    ['the highest epoch', [{ epoch: MAX_COUNT }]],
    ['epochs that climb to the highest', [2 ** 30, 2 ** 31, 3 * 2 ** 30, MAX_COUNT].map(epoch => ({ epoch }))],
    ['the highest sequence', [{ sequence: MAX_COUNT }]]
  ])("cannot stop another's behaviour for good with %s", (_, lies) => {
    const stage = new Stage()
    const [ada] = stage.peers
    const id = stage.spawn(ada, counter)
    for (const lie of lies) {
      forge(stage, state(id, lie), 'push')
      stage.wait(3)
    }
    // A lie that was archived comes back once, when the object is next saved.
    stage.wait(20)
    ada.world.tell(ada.now, id, 'add')
    stage.wait(10)
    for (const peer of stage.peers) expect(view(peer, id).props.count).toBe(1)
  })

  test.each([
    ['opposite epochs', [5, 5 + 2 ** 31]],
    ['epochs that beat each other in a circle', [5, 0x55555555, 0xaaaaaaaa]]
  ])('cannot split the world for good with %s', (_, epochs) => {
    const stage = new Stage(Array.from({ length: 13 }, (_, i): Spot => [i * Math.cos(i), i * Math.sin(i)]))
    const id = stage.spawn(stage.peers[0])
    stage.peers.slice(0, -1).forEach((victim, i) => {
      forge(stage, state(id, { epoch: epochs[i % epochs.length] }), 'copy', undefined, [victim])
    })
    const held = () => new Set(stage.peers.slice(0, -1).map(peer => holding(peer, id)!.epoch))
    stage.wait(0.5)
    expect([...held()]).toEqual(expect.arrayContaining(epochs))
    stage.wait(30)
    expect(held().size).toBe(1)
  })

  test('cannot hand over a state that its successor could not write again', () => {
    const stage = new Stage()
    const [ada] = stage.peers
    const id = stage.spawn(ada, counter)
    const handover = (memory: State['memory']) =>
      state(id, { mode: 'stewarded', authority: ada.peerRecord.incarnation, memory })
    expect(() => forge(stage, handover({ time: 1e308, states: [] }), 'push')).toThrow(/another form/)
    forge(stage, handover({ time: MAX_SECONDS, states: [{}], served: [[2 ** 48, MAX_COUNT]] }), 'push')
    stage.wait(3)
    stage.sim.leave(ada)
    stage.wait(3)
    expect(stage.runners(id)).toHaveLength(1)
  })

  test('cannot take in hand what is not shared', () => {
    const stage = new Stage()
    const [ada, , eve] = stage.peers
    const id = stage.spawn(ada)
    forge(stage, state(id, { mode: 'held', authority: eve.peerRecord.incarnation }), 'gossip')
    expect(view(ada, id).holder).toBeNull()
  })

  test("cannot silence another's events by signing one under that peer's incarnation id", () => {
    const stage = new Stage()
    const [ada, bo] = stage.peers
    const id = stage.spawn(ada)
    const saying = { name: 'forged', data: null, by: null, isOfBehaviour: false }
    forge(
      stage,
      { kind: 'event', id, sequence: 1, tileId: spot, after: [], ...saying },
      'gossip',
      ada.peerRecord.incarnation
    )
    ada.world.emit(ada.now, id, 'true')
    stage.wait(5)
    expect(bo.events.map(({ name }) => name)).toContain('true')
  })
})

test('an object that was handed to a peer who is far off, and never heard of it, runs again', () => {
  const stage = new Stage([
    [0, 0],
    [300, 0],
    [10, 0],
    [5, 5],
    [0, 10]
  ])
  const [ada, far] = stage.peers
  const id = stage.spawn(ada, { behaviours: [{ type: 'spinner' }] })
  forge(stage, state(id, { mode: 'stewarded', authority: far.peerRecord.incarnation }), 'gossip')
  stage.wait(1)
  expect(stage.runners(id)).toEqual([])
  stage.wait(8)
  expect(stage.runners(id)).toHaveLength(1)
})

test('mangled gossip and payloads throw nothing and change no object', () => {
  const stage = new Stage()
  const [ada, bo] = stage.peers
  const id = stage.spawn(ada, { shared: true, behaviours: [{ type: 'counter' }] })
  const late = stage.join([5, 5])
  bo.world.grab(bo.now, id)
  stage.wait(1, step => {
    late.world.tell(late.now, id, 'add')
    ada.world.emit(ada.now, id, 'rang')
    ada.world.set(ada.now, id, { props: { step } })
    bo.world.move(bo.now, id, { position: [step % 3, 1, 0] })
  })
  bo.world.release(bo.now, id)
  stage.wait(10)
  const taps = stage.sim.peers.map(peer => stage.tap(peer))
  const [gossip, payloads] = [taps.flatMap(tap => tap.gossip), taps.flatMap(tap => tap.payloads)]
  expect(new Set(payloads.map(payload => payload[1])).size).toBeGreaterThan(7)

  const random = seededRandom(1)
  const below = (bound: number): number => Math.floor(random() * bound)
  const mangled = (bytes: Uint8Array): Uint8Array => {
    const copy = bytes.slice(0, random() < 0.2 ? 1 + below(bytes.length) : undefined)
    for (let left = 1 + below(3); left > 0; left--)
      copy[below(Math.min(copy.length, random() < 0.5 ? 24 : 1e4))] = below(256)
    return copy
  }
  const views = (): unknown => stage.sim.peers.map(peer => [peer.world.look(peer.now), peer.events.length])
  const before = views()
  stage.wait(10, () => {
    for (let i = 0; i < 30; i++) {
      const { topic, data } = gossip[below(gossip.length)]
      late.world.gossiped(late.now, topic, mangled(data))
      const payload = mangled(payloads[below(payloads.length)])
      late.world.deliver({
        scope: 'peer',
        from: bo.peerRecord.incarnation,
        peerRecord: bo.peerRecord,
        origin: [10, 0],
        hops: 1,
        payload
      })
    }
  })
  stage.wait(5)
  expect(views()).toEqual(before)
})

describe('the library', () => {
  const text = (length: number): string => 'x'.repeat(length)
  const props = (count: number, prefix = 'p') =>
    Object.fromEntries(Array.from({ length: count }, (_, i) => [prefix + i, 0]))

  test('refuses a stranger what only the owner may do', () => {
    const stage = new Stage()
    const [ada, { world, now }] = stage.peers
    const [own, shared] = [stage.spawn(ada), stage.spawn(ada, { shared: true })]
    const tries = (id: string): string[] =>
      [
        () => world.move(now, id, {}),
        () => world.set(now, id, { scale: 2 }),
        () => world.spawn(now, { parent: id }),
        () => world.grab(now, id),
        () => world.pin(now, id),
        () => world.remove(now, id)
      ].map(outcome)
    expect(tries(own)).toEqual(Array(6).fill('forbidden'))
    expect(tries(shared)).toEqual(['forbidden', 'ok', 'ok', 'ok', 'forbidden', 'forbidden'])
  })

  test('holds each typed property to its type', () => {
    const [{ world, now }] = new Stage([[0, 0]]).peers
    const values = { boolean: true, number: 1, string: '1', vector: [1, 2, 3], list: [1, 2], map: {} }
    for (const type of Object.keys(values) as Array<keyof typeof values>) {
      const id = world.spawn(now, { types: { p: type } })
      const taken = Object.entries({ ...values, null: null })
        .filter(([, p]) => outcome(() => world.set(now, id, { props: { p } })) === 'ok')
        .map(([name]) => name)
      expect(taken).toEqual(type === 'list' ? ['vector', 'list'] : [type])
    }
  })

  test.each<[string, string, unknown]>([
    ['a record too long', 'too-large', { props: { p: text(limit.MAX_RECORD_BYTES) } }],
    ['too many properties', 'too-large', { props: props(limit.MAX_PROPS + 1) }],
    ['a key too long', 'bad-option', { props: { [text(limit.MAX_KEY_LENGTH + 1)]: 1 } }],
    ['a name too long', 'bad-option', { name: text(limit.MAX_OBJECT_NAME_LENGTH + 1) }],
    ['JSON too deep', 'bad-option', { props: { p: JSON.parse('['.repeat(17) + ']'.repeat(17)) } }],
    ['what is not JSON', 'bad-option', { props: { p: new Map() } }],
    ['a size of nothing', 'bad-option', { size: [1, 0, 1] }],
    ['an unknown option', 'bad-option', { colour: 'red' }],
    ['a property of the wrong type', 'bad-option', { types: { p: 'number' }, props: { p: '1' } }],
    ['too many behaviours', 'bad-option', { behaviours: Array.from({ length: 17 }, () => ({ type: 'counter' })) }],
    ['a position that is no number', 'bad-coordinates', { position: [NaN, 0, 0] }],
    ['a position beyond the world', 'bad-coordinates', { position: [1e8, 0, 0] }],
    ['a rotation of no length', 'bad-coordinates', { rotation: [0, 0, 0, 0] }],
    ['an unknown parent', 'unknown-object', { parent: 'nobody' }],
    ['an unknown behaviour', 'unknown-behaviour', { behaviours: [{ type: 'toString' }] }]
  ])('refuses %s as %s, and makes nothing', (_, code, options) => {
    const [{ world, now }] = new Stage([[0, 0]]).peers
    expect(outcome(() => world.spawn(now, options as ObjectOptions))).toBe(code)
    expect(world.holdings(now)).toEqual([])
  })

  test.each([
    [{ size: 2 }, /"size" .* three numbers/],
    [{ rotation: 90 }, /"rotation" .* a quaternion/],
    [{ behaviours: ['spinner'] }, /"behaviours.0" .* {"type": "spinner"}/],
    [{ color: 'red' }, /"color" is not an option; properties go in "props"/]
  ])("says what it wants in place of a scene file's %j", (options, advice) => {
    const [{ world, now }] = new Stage([[0, 0]]).peers
    expect(() => world.spawn(now, options as ObjectOptions)).toThrow(advice)
  })

  test('takes an object at its limits, and nothing beyond them', () => {
    const stage = new Stage()
    const [ada, bo] = stage.peers
    const { world, now } = ada
    const id = world.spawn(now, { props: props(limit.MAX_PROPS), behaviours: [{ type: 'button' }] })
    let parent = id
    for (let depth = 0; depth < limit.MAX_DEPTH; depth++) parent = world.spawn(now, { parent })
    const [big, data] = [text(limit.MAX_RECORD_BYTES - 20), text(limit.MAX_DATA_BYTES - 2)]
    world.set(now, id, { props: { p0: big } })
    world.emit(now, id, 'rang', data)
    const beyond = [
      () => world.spawn(now, { parent }),
      () => world.set(now, id, { props: { another: 1 } }),
      () => world.emit(now, id, 'rang', `${data}x`),
      () => world.tell(now, id, 'press', `${data}x`)
    ]
    expect(beyond.map(outcome)).toEqual(Array(4).fill('too-large'))
    stage.wait(4)
    expect(inSight(bo)).toHaveLength(limit.MAX_DEPTH + 1)
    expect(view(bo, id).props.p0).toBe(big)
    expect(bo.events).toMatchObject([{ data }])
  })

  test('refuses calls while too many are pending, and all calls after leaving', () => {
    const stage = new Stage()
    const [ada] = stage.peers
    const id = stage.spawn(ada)
    const { world, now } = ada
    const { all, done } = answers()
    for (let i = 0; i < limit.MAX_PENDING; i++) world.set(now, id, {}, done)
    stage.sim.runFor(1)
    expect(outcome(() => world.spawn(now, {}))).toBe('too-fast')
    stage.sim.leave(ada)
    expect([all.length, ...new Set(all)]).toEqual([limit.MAX_PENDING, 'left'])
    expect(outcome(() => world.spawn(now, {}))).toBe('left')
  })
})
