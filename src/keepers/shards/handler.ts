// Where requests arrive. A leader answers them, and anyone else says who does.
import { MAX_LISTINGS, type Response, type ShardSaid } from '../../messaging/shard-messages.js'
import type { Member } from '../../wire/configurations.js'
import type { Shards } from './shards.js'

export type Reply = (response: Response) => void

export class RequestHandler {
  constructor(private readonly shards: Shards) {}

  onAsk(from: Member, ask: ShardSaid<'ask'>): void {
    const { replicas, directory } = this.shards
    const { serial, known, position, request } = ask
    const led = replicas.covering(position).filter(({ raft }) => raft.lead)
    const replica = led.find(({ config }) => config.id === known) ?? led.at(0)
    if (!replica) return this.redirect(from, ask)
    const { config, raft } = replica
    const leader = raft.lead!
    const reply: Reply = response => {
      const listing = known === config.id ? undefined : directory.listingOf(config, known)
      this.shards.send(from, { kind: 'reply', serial, listing, config: config.id, response })
    }
    const serve = (): boolean => {
      if (raft.lead === leader)
        return !raft.successors && leader.hasQuorum() && replica.serve(from, position, request, reply)
      this.onAsk(from, ask)
      return true
    }
    if (!replica.accept(serve) && ask.isRepeat) reply({ kind: 'held' })
  }

  private redirect(to: Member, { serial, position, known }: ShardSaid<'ask'>): void {
    const { replicas, directory } = this.shards
    const held = replicas.covering(position)
    const own = held.map(({ config, raft }) => ({ ...directory.listingOf(config, known), leader: raft.livelyLeader }))
    const others = directory
      .listingsFor(position, known)
      .filter(({ config }) => config.id !== known && !replicas.get(config.id))
    const response = { kind: 'elsewhere', listings: [...own, ...others].slice(0, MAX_LISTINGS) } as const
    this.shards.send(to, { kind: 'reply', serial, listing: undefined, config: undefined, response })
  }
}
