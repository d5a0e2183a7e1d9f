// The shared world's `Gossip`, on gossipsub between linked peers. None of that is loaded until this peer or a link has
// a topic. Until then neighbours push to each other, as they do to any peer that has not subscribed.
import type { GossipsubMessage, SubscriptionChangeData } from '@libp2p/gossipsub'
import type { Libp2p, PeerId } from '@libp2p/interface'
import { Bucket, MAX_PAYLOAD_BYTES, type Offence, type Rate } from '../../../overlay/index.js'
import type { Stats } from '../../api/types.js'
import { ignore } from '../../async/signals.js'
import type { Gossip, Verdict } from '../../model/world.js'
import { peerIdOf } from '../node/addresses.js'
import type { Channel, GossipTraffic, Router } from '../patches/gossipsub.js'
import { createChannels, type Channels } from './channels.js'

/** What a peer publishes as it leaves is written just after its goodbye. */
const LINGER_MS = 250
/** Changes of topic. An avatar that flies through a crowd makes a few dozen a second. */
export const SUBSCRIPTION_RATE: Rate = { burst: 1000, perSecond: 200 }

export interface LinkGossip extends Gossip, Pick<Channels, 'linked' | 'unlinked' | 'accept'> {
  readonly traffic: Readonly<GossipTraffic>
  stats(): Stats['gossip']
  stop(): Promise<void>
}

/**
 * `validate` sees each new message of a subscribed topic. Whoever publishes what it rejects is `caught`. Gossipsub
 * starts no sooner than `ready`.
 */
export function createGossip(
  node: Libp2p,
  protocol: string,
  validate: (topic: string, data: Uint8Array) => Verdict,
  caught: (peer: PeerId, offence: Offence) => void,
  ready?: Promise<void>
): LinkGossip {
  const topics = new Set<string>()
  const members = new Map<string, { channel: Channel; topics: Set<string>; changes: Bucket }>()
  const idsByKey = new WeakMap<Uint8Array, string>()
  const counts = { published: 0, received: 0, rejected: 0 }
  const traffic = { bytesSent: 0, bytesReceived: 0, writes: 0, reads: 0 }
  let loading: Promise<void> | undefined
  let starting: Promise<void> | undefined
  let router: Router | undefined
  let isStopped = false

  const channels = createChannels(node, protocol, {
    isWanted: () => topics.size > 0 && !isStopped,
    began(channel) {
      members.set(channel.connection.remotePeer.toString(), {
        channel,
        topics: new Set(),
        changes: new Bucket(SUBSCRIPTION_RATE)
      })
      router?.add(channel)
      start()
    },
    ended(channel) {
      members.delete(channel.connection.remotePeer.toString())
      router?.remove(channel)
    }
  })

  function start(): void {
    loading ??= load().catch((error: unknown) =>
      console.warn('Vorld could not load gossipsub, and does without:', error)
    )
  }

  async function load(): Promise<void> {
    await ready
    const { startRouter } = await import('./router.js')
    if (isStopped) return
    starting = startRouter(node, admits, traffic).then(started => {
      router = started
      router.pubsub.addEventListener('subscription-change', ({ detail }) => noteTopics(detail))
      router.pubsub.addEventListener('gossipsub:message', ({ detail }) => judge(detail))
      for (const topic of topics) router.pubsub.subscribe(topic)
      for (const { channel } of members.values()) router.add(channel)
    })
  }

  function admits(topic: string, data: Uint8Array): boolean {
    if (data.length <= MAX_PAYLOAD_BYTES) return topics.has(topic)
    counts.rejected++
    return false
  }

  function judge({ propagationSource, msg: { topic, data } }: GossipsubMessage): void {
    const verdict = isStopped ? 'ignore' : validate(topic, data)
    counts[verdict === 'reject' ? 'rejected' : 'received']++
    if (verdict === 'reject') caught(propagationSource, 'forgery')
  }

  function noteTopics({ peerId, subscriptions }: SubscriptionChangeData): void {
    const member = members.get(peerId.toString())
    if (!member) return
    for (const { topic, subscribe } of subscriptions) member.topics[subscribe ? 'add' : 'delete'](topic)
    const now = performance.now()
    if (subscriptions.every(() => member.changes.take(now))) return
    queueMicrotask(() => {
      member.channel.close()
      caught(peerId, 'flood')
    })
  }

  return {
    traffic,
    linked: channels.linked,
    unlinked: connection => void setTimeout(channels.unlinked, LINGER_MS, connection),
    accept: channels.accept,

    subscribe(topic) {
      if (topics.has(topic) || isStopped) return
      topics.add(topic)
      router?.pubsub.subscribe(topic)
      start()
      if (topics.size === 1) channels.openAll()
    },

    unsubscribe(topic) {
      if (topics.delete(topic)) router?.pubsub.unsubscribe(topic)
    },

    publish(topic, data) {
      // It rejects a duplicate, and a message that nobody would take.
      router?.pubsub.publish(topic, data).then(() => counts.published++, ignore)
    },

    isSubscribed(topic, key) {
      if (members.size === 0) return false
      let id = idsByKey.get(key)
      if (id === undefined) idsByKey.set(key, (id = peerIdOf(key).toString()))
      return members.get(id)?.topics.has(topic) ?? false
    },

    stats: () => ({ topics: topics.size, ...counts }),

    async stop() {
      isStopped = true
      topics.clear()
      await starting
      await router?.stop()
      router = undefined
    }
  }
}
