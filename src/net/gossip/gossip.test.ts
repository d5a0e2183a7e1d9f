import type { Connection } from '@libp2p/interface'
import { expect, onTestFinished, test } from 'vitest'
import { MAX_PAYLOAD_BYTES } from '../../../overlay/index.js'
import { startBareNode, type BareNode } from '../../testing/nodes.js'
import { eventually } from '../../testing/peers.js'
import { MAX_TOPICS } from '../../model/limits.js'
import { createGossip, SUBSCRIPTION_RATE, type LinkGossip } from './gossip.js'
import { gossipProtocol } from '../node/protocols.js'

const PROTOCOL = gossipProtocol('test')

interface Member extends BareNode {
  gossip: LinkGossip
  /** All that its validator was shown. It rejects what begins with `forged`. */
  heard: string[]
  /** Pairs of a peer's id and its offence. */
  caught: string[][]
}

async function startMember(...topics: string[]): Promise<Member> {
  const bare = await startBareNode()
  const heard: string[] = []
  const caught: string[][] = []
  const gossip = createGossip(
    bare.node,
    PROTOCOL,
    (_, data) => {
      heard.push(Buffer.from(data).toString())
      return heard.at(-1)?.startsWith('forged') ? 'reject' : 'accept'
    },
    (peer, offence) => caught.push([peer.toString(), offence])
  )
  onTestFinished(() => gossip.stop())
  await bare.node.handle(PROTOCOL, gossip.accept)
  for (const topic of topics) gossip.subscribe(topic)
  return { ...bare, gossip, heard, caught }
}

async function connect(a: Member, b: Member): Promise<Connection[]> {
  const near = await a.node.dial(b.node.getMultiaddrs()[0])
  await eventually(() => expect(b.node.getConnections(a.node.peerId)).toHaveLength(1))
  return [near, b.node.getConnections(a.node.peerId)[0]]
}

/** Returns the function that ends the link. */
async function link(a: Member, b: Member): Promise<() => void> {
  const [near, far] = await connect(a, b)
  a.gossip.linked(near)
  b.gossip.linked(far)
  const unlink = (): void => {
    a.gossip.unlinked(near)
    b.gossip.unlinked(far)
  }
  onTestFinished(unlink)
  return unlink
}

const gossipStreams = ({ node }: Member): unknown[] =>
  node.getConnections().flatMap(({ streams }) => streams.filter(({ protocol }) => protocol === PROTOCOL))

let serial = 0

/** Publishes until a message has got through, and with it all that went before on that way. */
function reaches(from: Member, to: Member, topic = 't'): Promise<void> {
  const word = `probe ${serial++}:`
  return eventually(() => {
    from.gossip.publish(topic, Buffer.from(`${word}${serial++}`))
    expect(to.heard.some(text => text.startsWith(word))).toBe(true)
  })
}

test('a message reaches all subscribed links and goes no further, and an oversized one is never looked at', async () => {
  const [a, b, c] = await Promise.all([startMember('t'), startMember('t'), startMember('t')])
  await link(a, b)
  await link(b, c)
  await reaches(a, b)
  a.gossip.publish('t', Buffer.from('forged'))
  a.gossip.publish('t', Buffer.alloc(MAX_PAYLOAD_BYTES + 1, 'a'))
  a.gossip.publish('t', Buffer.alloc(MAX_PAYLOAD_BYTES, 'b'))
  await reaches(a, b)
  await reaches(b, a)
  await reaches(b, c)
  const starts = ({ heard }: Member): string[] =>
    heard.filter(text => !text.startsWith('probe')).map(text => text.slice(0, 6))
  expect([starts(b), starts(c)]).toEqual([['forged', 'bbbbbb'], []])
  expect([b, c].map(({ gossip }) => gossip.stats().rejected)).toEqual([2, 0])
  expect([b.caught, c.caught]).toEqual([[[a.node.peerId.toString(), 'forgery']], []])
})

test('the changes of topic in one turn share a write', async () => {
  const [a, b] = await Promise.all([startMember('t'), startMember('t')])
  await link(a, b)
  await reaches(a, b)
  await reaches(b, a)
  const { writes } = b.gossip.traffic
  b.gossip.unsubscribe('t')
  for (const topic of 'uvw') b.gossip.subscribe(topic)
  await reaches(a, b, 'w')
  expect(b.gossip.traffic.writes - writes).toBe(1)
})

test('a stream opens only for a link with a topic, ends with the link, and comes back with the next', async () => {
  const [a, b, stranger] = await Promise.all([startMember(), startMember(), startMember('t')])
  const unlink = await link(a, b)
  const [toA] = await connect(stranger, a)
  stranger.gossip.linked(toA)
  onTestFinished(() => stranger.gossip.unlinked(toA))
  await a.node.dial(b.node.peerId).then(connection => connection.newStream('/ipfs/ping/1.0.0'))
  expect(gossipStreams(b)).toEqual([])

  b.gossip.subscribe('t')
  await reaches(a, b)
  expect(a.gossip.isSubscribed('t', b.contact.key)).toBe(true)
  expect(b.gossip.isSubscribed('t', a.contact.key)).toBe(false)
  expect(a.gossip.isSubscribed('t', stranger.contact.key)).toBe(false)

  unlink()
  await eventually(() => expect(gossipStreams(b)).toEqual([]))
  expect(a.gossip.isSubscribed('t', b.contact.key)).toBe(false)
  a.gossip.subscribe('t')
  await link(a, b)
  await reaches(a, b)
  await reaches(b, a)
  await eventually(() => expect(gossipStreams(b)).toHaveLength(1))

  b.gossip.unsubscribe('t')
  await eventually(() => expect(a.gossip.isSubscribed('t', b.contact.key)).toBe(false))
})

test("a link's topics are bounded, and a stream that breaks is opened again", async () => {
  const topics = Array.from({ length: 10 * MAX_TOPICS }, (_, index) => `t${index}`)
  const [a, b] = await Promise.all([startMember(), startMember(...topics)])
  await link(a, b)
  await reaches(a, b, 't0')
  const noted = topics.filter(topic => a.gossip.isSubscribed(topic, b.contact.key)).length
  expect(noted).toBeGreaterThanOrEqual(2 * MAX_TOPICS)
  expect(noted).toBeLessThan(3 * MAX_TOPICS)

  for (const stream of a.node.getConnections()[0].streams.slice()) stream.abort(new Error('broken'))
  await reaches(a, b, 't0')
})

test('a link that changes its topics without end is caught', async () => {
  const [a, b] = await Promise.all([startMember('t'), startMember('t')])
  await link(a, b)
  await reaches(b, a)
  expect(a.caught).toEqual([])
  await eventually(() => {
    for (let change = 0; change < SUBSCRIPTION_RATE.burst; change++)
      b.gossip[change % 2 ? 'unsubscribe' : 'subscribe']('u')
    expect(a.caught).toContainEqual([b.node.peerId.toString(), 'flood'])
  })
})
