// What an edit costs on its way, and who publishes it.
import { expect, test, vi } from 'vitest'
import { notice } from '../../src/messaging/messages.js'
import { decode, encode } from '../../src/wire/schema.js'
import { firstKindIn, Stage, view, wiringOf } from './stage.js'

const RING = Array.from({ length: 6 }, (_, i): [number, number] => [15 * Math.cos(i), 15 * Math.sin(i)])

/** Six peers around a shared object, which the first then edits. */
function ring() {
  const stage = new Stage(RING)
  const [author, ...others] = stage.peers
  const id = stage.spawn(author, { shared: true })
  stage.wait(10)
  const received = () =>
    others.map(peer => {
      const { gossip, payloads } = stage.tap(peer)
      const kinds = payloads.splice(0).map(firstKindIn)
      const pushed = kinds.filter(kind => kind === 'push').length
      return { gossiped: gossip.splice(0), pushed }
    })
  const edit = (count: number, everyS: number, more = (): unknown => 0): void => {
    for (let n = 0; n < count; n++, stage.wait(everyS)) author.world.set(author.now, id, { props: { n: [n, more()] } })
  }
  received()
  return { stage, author, others, id, received, edit }
}

test("each link gets an edit once, without its author's key", () => {
  const { others, received, edit } = ring()
  edit(40, 0.3)
  const all = received()
  expect(all.map(({ gossiped, pushed }) => [gossiped.length, pushed])).toEqual(others.map(() => [40, 0]))
  expect(all[0].gossiped[0].data.length).toBeLessThan(135)
})

test('a batch without its header is ignored if its publisher is unknown, and rejected if that is another', () => {
  const { others, received, edit } = ring()
  edit(1, 1)
  const [{ topic, data }] = received()[0].gossiped
  const [peer, another] = others
  const verdictFor = (publisher: number): string =>
    peer.world.gossiped(peer.now, topic, encode(notice, { ...decode(notice, data), publisher }))
  expect([1, another.peerRecord.incarnation].map(verdictFor)).toEqual(['ignore', 'reject'])
})

test('under loss a second peer publishes too, and only for as long as that lasts', () => {
  const { stage, others, edit } = ring()
  const published = others.map(peer => vi.spyOn(stage.tap(peer).options.host.gossip, 'publish'))
  const publishers = (): number => published.filter(spy => spy.mock.calls.length > 0).length
  stage.sim.setConditions({ loss: 0.2 })
  edit(40, 0.3)
  expect(publishers()).toBe(1)
  stage.sim.setConditions({ loss: 0 })
  stage.wait(30)
  for (const spy of published) spy.mockClear()
  edit(10, 0.3)
  expect(publishers()).toBe(0)
})

test('what an author writes beyond its allowance goes by the tree', () => {
  const { stage, author, others, id, received, edit } = ring()
  edit(30, 0.1, () => Array.from({ length: 150 }, () => wiringOf(author).random()))
  stage.wait(1)
  const gossiped = received().map(one => one.gossiped.length)
  expect(Math.min(...gossiped)).toBeGreaterThan(5)
  expect(Math.max(...gossiped)).toBeLessThan(25)
  for (const peer of others) expect(view(peer, id).props).toEqual(view(author, id).props)
  expect(others.map(({ world }) => world.stats.byGossip + world.stats.byNeighbour)).toEqual(others.map(() => 31))
})

test("a shard's leader gives its followers the saves that come close together in one entry", () => {
  const { stage, id } = ring()
  const [replica] = stage.peers.flatMap(peer =>
    wiringOf(peer).keepers.archiveShards.replicas.all.filter(({ raft }) => raft.lead)
  )
  const { sequence } = replica.raft
  stage.wait(10, step => {
    const peer = stage.peers[step % RING.length]
    peer.world.set(peer.now, id, { props: { [step % RING.length]: step } })
  })
  stage.wait(12)
  expect(replica.raft.sequence - sequence).toBeLessThanOrEqual(16)
  expect(stage.peers.map(({ world }) => world.keeping.stats.unsaved)).toEqual(RING.map(() => 0))
})

test('one who walks away lets go of a copy that has been edited since, and neither end sends it', () => {
  const { stage, author, others, id, edit } = ring()
  const walker = others.at(-1)!
  stage.sim.teleport(walker, [400, 0, 0])
  stage.wait(1)
  const sent = vi.spyOn(wiringOf(walker).stateTransfer, 'send')
  edit(5, 2)
  stage.wait(5)
  const copy = wiringOf(walker).store.objects.get(id)!
  expect(copy.isParked).toBe(true)
  expect(copy.hash).not.toBe(wiringOf(author).store.objects.get(id)!.hash)
  expect(sent.mock.calls.flatMap(([, objects]) => objects)).toEqual([])
})

test('an edit that follows the answer to the last waits for no batch, but those of a steady stream still share one', () => {
  const stage = new Stage(RING, { latencyMs: [2, 2] })
  const [author] = stage.peers
  const id = stage.spawn(author, { shared: true })
  let [edits, answered] = [0, 0]
  const edit = (): void => author.world.set(author.now, id, { props: { n: edits++ } }, () => answered++)
  const batchesInASecond = (isDue: (ms: number) => boolean): number => {
    const { written } = author.world.stats
    for (let ms = 0; ms < 1000; ms++, stage.sim.runFor(1)) if (isDue(ms)) edit()
    stage.wait(1)
    expect(answered).toBe(edits)
    return author.world.stats.written - written
  }
  expect(batchesInASecond(() => answered === edits)).toBeGreaterThan(40)
  expect(batchesInASecond(ms => ms % 5 === 0)).toBeLessThanOrEqual(21)
})
