// Objects as they spread, last and cost.
import { describe, expect, test } from 'vitest'
import { seededRandom } from '../../overlay/index.js'
import { CALL_TIMEOUT_MS, type Scene } from '../../src/world/index.js'
import { circle } from '../protocol/scenes.js'
import { firstKindIn, answers, expectNear, holding, inSight, outcome, Stage, TRIO, view, type Spot } from './stage.js'

const row = (count: number, metres: number): Spot[] =>
  Array.from({ length: count }, (_, i) => [i * metres, 7 * (i % 2)])
/** A trio at the origin, and another 400 m off. */
const VILLAGES: Spot[] = [...TRIO, [200, 30], ...TRIO.map(([x, z]): Spot => [400 + x, z])]

describe('edits', () => {
  test('take effect here at once, and only what changed is sent', () => {
    const stage = new Stage()
    const [ada, bo] = stage.peers
    const random = seededRandom(1)
    const essay = Array.from({ length: 400 }, () => random().toString(36).slice(2)).join('')
    const id = stage.spawn(ada, { props: { essay, n: 0, old: true } })
    const { gossip, payloads } = stage.tap(bo)
    const onStreams = (): number => stage.peers.reduce((sum, { streamTraffic }) => sum + streamTraffic.sent, 0)
    const before = onStreams()
    gossip.length = payloads.length = 0
    ada.world.set(ada.now, id, { props: { essay, n: 1, old: undefined } })
    expect(view(ada, id).props).toEqual({ essay, n: 1 })
    stage.wait(2)
    expect(view(bo, id).props).toEqual({ essay, n: 1 })
    const received = [
      ...gossip.map(({ data }) => data),
      ...payloads.filter(payload => firstKindIn(payload) !== 'envelope')
    ]
    expect(received.reduce((sum, { length }) => sum + length, 0)).toBeLessThan(essay.length / 6)
    expect(ada.world.keeping.stats.unsaved).toBe(0)
    expect(onStreams() - before).toBeLessThan(essay.length / 2)

    const [{ written }, shown] = [ada.world.stats, view(bo, id)]
    ada.world.set(ada.now, id, { position: [3, 0.5, 3], props: { n: 1 } })
    stage.wait(1)
    expect(ada.world.stats.written).toBe(written)
    expect(view(bo, id)).toBe(shown)
  })

  test('of one tick share one signature, and travel by gossip', () => {
    const stage = new Stage()
    const [ada, bo] = stage.peers
    const ids = Array.from({ length: 20 }, () => ada.world.spawn(ada.now, { position: [3, 0, 3] }))
    stage.wait(4)
    const [{ written }, { byGossip }] = [ada.world.stats, bo.world.stats]
    for (let n = 1; n <= 10; n++) for (const id of ids) ada.world.set(ada.now, id, { props: { n } })
    stage.wait(1)
    expect([ada.world.stats.written - written, bo.world.stats.byGossip - byGossip]).toEqual([1, 1])
    expect(ids.map(id => view(bo, id).props.n)).toEqual(Array(20).fill(10))
  })

  test('of a parent move its children, and its removal ends them', () => {
    const stage = new Stage()
    const [ada, bo, cy] = stage.peers
    const cart = stage.spawn(ada, { shared: true })
    const box = stage.spawn(bo, { parent: cart, position: [1, 0, 0] })
    const lid = stage.spawn(bo, { parent: box, position: [0, 1, 0] })
    ada.world.set(ada.now, cart, { position: [-30, 0, 5], rotation: [0, 1, 0, 1], scale: 2 })
    stage.wait(2)
    expect(cy.world.look(cy.now).map(({ id }) => id)).toEqual([cart, box, lid])
    expectNear(view(cy, lid).worldPosition, [-30, 2, 3])
    expect(view(cy, lid).worldSize).toEqual([2, 2, 2])
    ada.world.remove(ada.now, cart)
    stage.wait(2)
    expect([...stage.peers, stage.join([-20, 0])].flatMap(inSight)).toEqual([])
    expect(outcome(() => bo.world.set(bo.now, lid, { scale: 2 }))).toBe('unknown-object')
  })

  test('give those who join in their midst the same state', () => {
    const stage = new Stage(TRIO, { jitterMs: 60 })
    const ids = [-20, 0, 20].map(x => stage.spawn(stage.peers[0], { position: [x, 0, 3], shared: true }))
    stage.wait(3, step => {
      if (step % 10 === 0) stage.sim.add([step / 2, 0, -5])
      stage.peers.forEach((peer, who) => {
        const props = { last: who, [`${who}/${step}`]: step }
        peer.world.set(peer.now, ids[step % 3], { position: [2 * step - 30, 0, who], props })
      })
    })
    stage.wait(6)
    const states = stage.sim.peers.map(peer => ids.map(id => view(peer, id)))
    expect(states).toEqual(Array(6).fill(states[0]))
    expect(states[5].map(({ props }) => Object.keys(props).length)).toEqual([31, 31, 31])
  })

  test('reach a late joiner, though a thousand objects lie on one tile', () => {
    const stage = new Stage(row(2, 10))
    const [ada] = stage.peers
    const ids = Array.from({ length: 1000 }, (_, n) => ada.world.spawn(ada.now, { position: [3, 0, 3], props: { n } }))
    stage.wait(3)
    expect(inSight(stage.join([20, 20], 5))).toEqual(ids.sort())
  })
})

describe('an acknowledgement', () => {
  test('waits for two others, and then the object outlasts two crashes', () => {
    const stage = new Stage()
    const [ada, bo, cy] = stage.peers
    const { all, done } = answers()
    stage.sim.freeze(cy)
    const id = ada.world.spawn(ada.now, {}, done)
    stage.wait(1)
    expect([inSight(bo), all]).toEqual([[id], []])
    stage.sim.thaw(cy)
    while (all.length === 0) stage.sim.runFor(10)
    for (const peer of [ada, bo]) stage.sim.crash(peer)
    stage.wait(10)
    expect([inSight(cy), all]).toEqual([[id], ['ok']])
  })

  test.each([1, 2])('comes in a world of %i', count => {
    const stage = new Stage(row(count, 10))
    const [ada] = stage.peers
    const { all, done } = answers()
    const id = ada.world.spawn(ada.now, {}, done)
    ada.world.set(ada.now, id, { scale: 2 }, done)
    stage.wait(1)
    expect(all).toEqual(['ok', 'ok'])
  })

  test('comes for a spawn far from the avatar, whose object is then there and not here', () => {
    const stage = new Stage(VILLAGES)
    const [ada] = stage.peers
    const { all, done } = answers()
    const id = ada.world.spawn(ada.now, { position: [403, 0, 3] }, done)
    stage.wait(15)
    expect(all).toEqual(['ok'])
    expect(stage.peers.map(peer => inSight(peer).length)).toEqual([0, 0, 0, 0, 1, 1, 1])
    expect(holding(ada, id)).toBeUndefined()
  })

  function unconfirmed(ms: number): string[] {
    const stage = new Stage()
    const [ada, ...others] = stage.peers
    for (const peer of others) {
      peer.world.deliver = () => true
      stage.tap(peer).drops = () => true
    }
    const { all, done } = answers()
    ada.world.spawn(ada.now, {}, done)
    stage.sim.runFor(ms)
    return all
  }

  test('is refused when the others are there but confirm nothing', () => {
    expect(unconfirmed(2 * CALL_TIMEOUT_MS)).toEqual(['unreachable'])
  })

  test('is refused by the time limit of a call', () => {
    expect(unconfirmed(CALL_TIMEOUT_MS + 200)).toEqual(['unreachable'])
  })
})

describe('when its creator', () => {
  function made() {
    const stage = new Stage([...TRIO, [10, 10]])
    const [bo, ada] = stage.peers
    const [lasting, tied] = [stage.spawn(ada), stage.spawn(ada, { lasting: false, shared: true })]
    const part = stage.spawn(bo, { parent: tied })
    return { stage, ada, bo, lasting, all: [lasting, tied, part].sort() }
  }

  test.each([
    ['leave', 1],
    ['crash', 15]
  ] as const)('is gone by a %s, only what lasts is left after %i s', (how, seconds) => {
    const { stage, ada, lasting } = made()
    stage.sim[how](ada)
    stage.wait(seconds)
    expect(stage.sim.peers.map(inSight)).toEqual([[lasting], [lasting], [lasting]])
    expect(inSight(stage.join([5, 5]))).toEqual([lasting])
  })

  test('walks far away, all stays until it crashes there', () => {
    const { stage, ada, bo, lasting, all } = made()
    const stays = (): void => expect(inSight(bo)).toEqual(all)
    stage.walk([ada], [300, 0], 8, stays)
    stage.wait(20, stays)
    stage.sim.crash(ada)
    stage.wait(20)
    expect(inSight(bo)).toEqual([lasting])
  })

  test('is cut off and returns, all comes back, with the edits of both sides', () => {
    const { stage, ada, bo, lasting, all } = made()
    const shared = stage.spawn(bo, { shared: true })
    stage.sim.partition({ inside: [ada] })
    stage.wait(20)
    expect(inSight(bo)).toEqual([lasting, shared].sort())
    for (const peer of [ada, bo]) peer.world.set(peer.now, shared, { props: { [peer.id]: true } })
    stage.sim.heal()
    stage.wait(45)
    for (const peer of stage.peers) {
      expect(inSight(peer)).toEqual([...all, shared].sort())
      expect(view(peer, shared).props).toEqual({ [ada.id]: true, [bo.id]: true })
    }
  })
})

describe('an object', () => {
  test('is still there when everyone has walked away and a stranger comes', () => {
    const stage = new Stage([...TRIO, [10, 10], [-10, 0]])
    const [ada] = stage.peers
    const id = stage.spawn(ada, { behaviours: [{ type: 'counter' }] })
    ada.world.tell(ada.now, id, 'add', 7)
    stage.walk(stage.peers, [300, 0])
    stage.sim.leave(ada)
    stage.wait(70)
    expect([stage.sim.peers.flatMap(inSight), stage.runners(id)]).toEqual([[], []])
    const stranger = stage.join([0, 0], 10)
    expect(view(stranger, id).props.count).toBe(7)
    expect(stage.runners(id)).toEqual([stranger.id])
  })

  test('outlasts the three who were near it, when they leave together and others stay in the world', () => {
    const stage = new Stage(VILLAGES)
    const id = stage.spawn(stage.peers[0])
    for (const peer of stage.peers.slice(0, 3)) stage.sim.leave(peer)
    stage.wait(5)
    expect(inSight(stage.join([5, 5], 12))).toEqual([id])
  })

  test('that is put far away leaves no copy behind, even with one who missed the edit', () => {
    const stage = new Stage(VILLAGES)
    const [ada, bo] = stage.peers
    const id = stage.spawn(ada)
    stage.tap(bo).drops = () => true
    ada.world.set(ada.now, id, { position: [403, 0, 3] })
    stage.wait(20)
    expect(stage.peers.map(peer => inSight(peer).length)).toEqual([0, 0, 0, 0, 1, 1, 1])
    expect(stage.holders(id).map(peer => peer.id)).toEqual(['4', '5', '6'])
  })

  test('of the scene does not reappear at home for a newcomer, once it has been moved or removed', () => {
    const objects = ['moved', 'removed', 'left'].map(name => ({ name, shared: true }))
    const stage = new Stage(VILLAGES, { objects: { scene: { gravity: 9.81, objects } } })
    const [ada] = stage.peers
    ada.world.set(ada.now, 'moved', { position: [403, 0, 3] })
    ada.world.remove(ada.now, 'removed')
    stage.wait(80)
    for (const peer of stage.peers.slice(0, 3)) {
      stage.sim.leave(peer)
      stage.wait(5)
    }
    const names = ([x, z]: Spot): string[] => {
      const peer = stage.join([x, z], 12)
      return peer.world.look(peer.now).map(({ name }) => name)
    }
    expect([names([5, 5]), names([405, 5])]).toEqual([['left'], ['moved']])
  })
})

describe('beyond the bytes of the overlay', () => {
  function quiet(scene: Scene) {
    const stage = new Stage(row(6, 8), { objects: { scene } })
    circle(stage.sim, stage.peers, 10)
    return stage
  }

  const beyondKeepers = (stage: Stage): Uint8Array[] =>
    stage.peers
      .flatMap(peer => stage.tap(peer).payloads)
      .filter(payload => !['envelope', 'fragment'].includes(firstKindIn(payload)!))

  test("an empty world sends only its keepers' envelopes", () => {
    const stage = quiet({ gravity: 9.81, objects: [] })
    expect(beyondKeepers(stage)).toEqual([])
    for (const { traffic, overlay } of stage.peers) expect(traffic.sent).toBe(overlay.stats.bytesSent)
  })

  test('static scenery sends nothing', () => {
    const objects = Array.from({ length: 100 }, (_, i): Scene['objects'][number] => ({
      name: `stone ${i}`,
      position: [i / 2, 0, 20],
      body: 'fixed',
      shared: i % 2 === 0
    }))
    const furnished = quiet({ gravity: 9.81, objects })
    expect(inSight(furnished.peers[3])).toHaveLength(100)
    expect(beyondKeepers(furnished)).toEqual([])
    for (const { traffic, overlay, world } of furnished.peers)
      expect([traffic.sent, world.keeping.stats.objects]).toEqual([overlay.stats.bytesSent, 0])
  })
})

describe('events', () => {
  const upTo = (count: number): number[] => Array.from({ length: count }, (_, n) => n)

  test.each([1, 2])('come complete and in order, across tiles, when four in ten are dropped (seed %i)', seed => {
    const stage = new Stage(row(6, 6), { seed, jitterMs: 50 })
    const senders = stage.peers.slice(0, 2)
    const ids = [-5, 15, 30].map(x => stage.spawn(senders[0], { position: [x, 0, 3] }))
    const random = seededRandom(seed)
    for (const peer of stage.peers) stage.tap(peer).drops = () => random() < 0.4
    stage.wait(4, n => senders.forEach(peer => peer.world.emit(peer.now, ids[n % 3], 'rang', n)))
    stage.wait(8)
    for (const { events } of stage.peers) {
      for (const { peerRecord } of senders)
        expect(events.filter(({ sender }) => sender === peerRecord.id).map(({ data }) => data)).toEqual(upTo(40))
    }
  })

  test.each(['stays', 'leave', 'crash'] as const)('come though the last was dropped, and its sender: %s', fate => {
    const stage = new Stage()
    const [ada, , cy] = stage.peers
    const id = stage.spawn(ada)
    ada.world.emit(ada.now, id, 'rang', 0)
    stage.wait(0.5)
    stage.tap(cy).drops = () => true
    ada.world.emit(ada.now, id, 'rang', 1)
    stage.wait(0.3)
    expect(cy.events).toHaveLength(1)
    if (fate !== 'stays') stage.sim[fate](ada)
    stage.wait(10)
    expect(cy.events.map(({ data }) => data)).toEqual([0, 1])
  })

  test('come though their sender leaves in the same moment', () => {
    const stage = new Stage()
    const [ada, bo] = stage.peers
    const id = stage.spawn(ada)
    ada.world.emit(ada.now, id, 'bye')
    stage.sim.leave(ada)
    stage.wait(5)
    expect(bo.events).toMatchObject([{ name: 'bye' }])
  })

  test('come though their object is removed in the same moment', () => {
    const stage = new Stage()
    const [ada] = stage.peers
    const id = stage.spawn(ada)
    ada.world.emit(ada.now, id, 'burst')
    ada.world.remove(ada.now, id)
    stage.wait(3)
    expect(stage.peers.map(({ events }) => events.length)).toEqual([1, 1, 1])
  })

  test('from before a newcomer came neither reach it nor hold up the next', () => {
    const stage = new Stage()
    const [ada] = stage.peers
    const id = stage.spawn(ada)
    stage.wait(1, () => ada.world.emit(ada.now, id, 'old'))
    stage.wait(0.5)
    const newcomer = stage.join([5, 5], 4)
    ada.world.emit(ada.now, id, 'new')
    stage.wait(0.5)
    expect(newcomer.events).toMatchObject([{ name: 'new' }])
    stage.wait(10)
    expect(newcomer.events).toHaveLength(1)
  })
})
