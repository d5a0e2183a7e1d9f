// One router among neighbours that only record what it writes.
import { expect, test } from 'vitest'
import { seededRandom } from '../../../overlay/index.js'
import type { Verdict } from '../../../src/world/index.js'
import { MESH } from '../../../src/world/replication/mesh.js'
import { idOf } from '../digest.js'
import { Wheel } from '../../kernel/wheel.js'
import { Router } from './router.js'
import type { Message, Rpc } from './rpc.js'

const topic = 'cell'
const SUBSCRIBE = { subscriptions: [{ topic, subscribe: true }] }

class Recorder {
  private rpcs: Rpc[] = []
  constructor(
    readonly farIndex: number,
    readonly isOutbound: boolean
  ) {}
  sendRpc(rpc: Rpc): void {
    this.rpcs.push(rpc)
  }
  take(): Rpc[] {
    return this.rpcs.splice(0)
  }
}

function messageOf(value: number, bytes = 1): Message {
  const data = new Uint8Array(bytes).fill(value)
  return { id: idOf(data), topic, data }
}

/** A router whose neighbours have all announced the topic. */
function among(count: number, isOutbound: (index: number) => boolean = () => true) {
  const wheel = new Wheel()
  const host = {
    verdict: 'accept' as Verdict,
    validated: 0,
    timers: 0,
    get now() {
      return wheel.now
    },
    at(dueMs: number, fire: () => void) {
      host.timers++
      wheel.schedule(dueMs, { fire }, 0)
    },
    validate() {
      host.validated++
      return host.verdict
    }
  }
  const router = new Router(host, seededRandom(1))
  const all = Array.from({ length: count }, (_, index) => new Recorder(index, isOutbound(index)))
  for (const neighbour of all) {
    router.linked(neighbour)
    router.receive(neighbour, SUBSCRIBE)
  }
  /** Those who were sent this kind of thing since the last call. */
  const sent = (kind: keyof Rpc): Recorder[] => all.filter(each => each.take().some(rpc => kind in rpc))
  const beat = (count = 1): void => wheel.runUntil(wheel.now + count * MESH.heartbeatMs)
  return { host, router, all, sent, beat }
}

function joined(...given: Parameters<typeof among>) {
  const made = among(...given)
  made.router.subscribe(topic)
  const mesh = made.sent('graft')
  return { ...made, mesh, outside: made.all.filter(each => !mesh.includes(each)) }
}

test('a router keeps no timer before its first topic, or long after its last', () => {
  const { host, router, beat } = among(3)
  beat(10)
  expect(host.timers).toBe(0)
  router.subscribe(topic)
  router.publish(topic, messageOf(1).data)
  router.unsubscribe(topic)
  beat(100)
  expect(host.timers).toBe(MESH.cacheHeartbeats)
})

test('subscribing tells every link, later ones included, and grafts D', () => {
  const { router, all } = among(8)
  router.subscribe(topic)
  const written = all.map(each => each.take())
  expect(written.map(rpcs => rpcs[0])).toEqual(all.map(() => SUBSCRIBE))
  expect(written.flat().filter(rpc => rpc.graft)).toHaveLength(MESH.D)
  const late = new Recorder(8, false)
  router.linked(late)
  expect(late.take()).toEqual([SUBSCRIBE])
})

test('a message is validated once, and forwarded to the rest of the mesh', () => {
  const { host, router, mesh, sent } = joined(8)
  router.receive(mesh[0], { messages: [messageOf(1)] })
  expect(sent('messages')).toEqual(mesh.slice(1))
  router.receive(mesh[1], { messages: [messageOf(1)] })
  router.publish(topic, messageOf(1).data)
  expect([host.validated, sent('messages')]).toEqual([1, []])
})

test.each<Verdict>(['ignore', 'reject'])('after the verdict %s, nothing is forwarded or offered', verdict => {
  const { host, router, all, mesh, beat } = joined(8)
  host.verdict = verdict
  router.receive(mesh[0], { messages: [messageOf(1)] })
  beat()
  expect(all.flatMap(each => each.take())).toEqual([])
})

test('outsiders are offered a message for three heartbeats, and may fetch it for five', () => {
  const { router, mesh, outside, sent, beat } = joined(10)
  const message = messageOf(1)
  router.publish(topic, message.data)
  expect(sent('messages')).toEqual(mesh)
  const offered = [1, 2, 3, 4].map(() => (beat(), sent('ihave')))
  expect(offered.map(({ length }) => length)).toEqual([MESH.Dlazy, MESH.Dlazy, MESH.Dlazy, 0])
  expect(outside).toEqual(expect.arrayContaining(offered.flat()))
  router.receive(outside[0], { iwant: [message.id] })
  expect(outside[0].take()).toEqual([{ messages: [message] }])
  beat()
  router.receive(outside[0], { iwant: [message.id] })
  expect(outside[0].take()).toEqual([])
})

test('an offer is taken up only for what is unseen and subscribed to', () => {
  const { router, outside } = joined(8)
  router.publish(topic, messageOf(1).data)
  const ihave = [
    { topic, ids: [messageOf(1).id, 2] },
    { topic: 'other', ids: [3] }
  ]
  router.receive(outside[0], { ihave })
  expect(outside[0].take()).toEqual([{ iwant: [2] }])
})

test('publishing from outside keeps to one fanout, which becomes the mesh', () => {
  const { router, sent, beat } = among(12)
  router.publish(topic, messageOf(1).data)
  const fanout = sent('messages')
  expect(fanout).toHaveLength(MESH.D)
  beat(2)
  router.publish(topic, messageOf(2).data)
  expect(sent('messages')).toEqual(fanout)
  router.subscribe(topic)
  expect(sent('graft')).toEqual(fanout)
})

test('what nobody was there to take can be published again', () => {
  const { router } = among(0)
  router.publish(topic, messageOf(1).data)
  const late = new Recorder(0, true)
  router.linked(late)
  router.receive(late, SUBSCRIBE)
  router.publish(topic, messageOf(1).data)
  expect(late.take()).toEqual([{ messages: [messageOf(1)] }])
})

test('a full mesh refuses a GRAFT from one who dialled in', () => {
  const { router, outside, sent } = joined(8, () => false)
  for (const neighbour of outside) router.receive(neighbour, { graft: [topic] })
  expect(sent('prune')).toEqual(outside.slice(MESH.Dhi - MESH.D))
})

test('a heartbeat cuts an overfull mesh to D, and fills a short one', () => {
  const { router, mesh, outside, sent, beat } = joined(8)
  for (const neighbour of outside.slice(0, 2)) router.receive(neighbour, { graft: [topic] })
  beat()
  expect(sent('prune')).toEqual(outside.slice(0, 2))
  for (const neighbour of mesh) router.unlinked(neighbour)
  beat()
  expect(sent('graft')).toEqual(outside.slice(2))
})

test('a mesh of inbound links gains an outbound one', () => {
  const { router, beat } = joined(3, () => false)
  const dialled = new Recorder(3, true)
  router.linked(dialled)
  router.receive(dialled, SUBSCRIBE)
  beat()
  expect(dialled.take()).toEqual([SUBSCRIBE, { graft: [topic] }])
})

test('a backoff refuses GRAFTs while it runs, and holds them back for a heartbeat more', () => {
  const { router, all, sent, beat } = joined(2)
  router.unsubscribe(topic)
  expect(sent('prune')).toEqual(all)
  router.subscribe(topic)
  router.receive(all[0], { graft: [topic] })
  expect(all[0].take()).toEqual([SUBSCRIBE, { prune: [{ topic, backoffMs: MESH.pruneBackoffMs }] }])
  beat(Math.ceil(MESH.unsubscribeBackoffMs / MESH.heartbeatMs))
  expect(sent('graft')).toEqual([])
  beat()
  expect(sent('graft')).toEqual([all[1]])
})
