// Where requests arrive. A leader answers them, and anyone else says who does.
import type { Member } from '../../wire/configurations.js'
import { MAX_LISTINGS, type Response, type Said } from '../../messaging/keeper-messages.js'
import type { Shards } from './shards.js'

export type Reply = (response: Response) => void

export class Desk {
  constructor(private readonly shards: Shards) {}

  onAsk(from: Member, ask: Said<'ask'>): void {
    const { seats, directory } = this.shards
    const { serial, known, position, request } = ask
    const led = seats.covering(position).filter(({ raft }) => raft.lead)
    const seat = led.find(({ charter }) => charter.id === known) ?? led.at(0)
    if (!seat) return this.redirect(from, ask)
    const { charter, raft } = seat
    const leader = raft.lead!
    const reply: Reply = response => {
      const listing = known === charter.id ? undefined : directory.listingOf(directory.note(charter), known)
      this.shards.send(from, { kind: 'reply', serial, listing, charter: charter.id, response })
    }
    const serve = (): boolean => {
      if (raft.lead === leader)
        return !raft.successors && leader.hasQuorum() && seat.serve(from, position, request, reply)
      this.onAsk(from, ask)
      return true
    }
    if (!seat.accept(serve) && ask.isRepeat) reply({ kind: 'held' })
  }

  private redirect(to: Member, { serial, position, known }: Said<'ask'>): void {
    const { seats, directory } = this.shards
    const own = seats.covering(position).map(({ charter, raft }) => ({
      ...directory.listingOf(directory.note(charter), known),
      leader: raft.livelyLeader
    }))
    const others = directory
      .listingsFor(position, known)
      .filter(({ charter }) => charter.id !== known && !seats.get(charter.id))
    const response = { kind: 'elsewhere', listings: [...own, ...others].slice(0, MAX_LISTINGS) } as const
    this.shards.send(to, { kind: 'reply', serial, listing: undefined, charter: undefined, response })
  }
}
