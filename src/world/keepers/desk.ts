// Where requests arrive. A leader answers them, and anyone else says who does.
import type { Core } from '../core.js'
import type { Member } from './charters.js'
import { LEASE_MS, type Leader } from './leader.js'
import { MAX_LISTINGS, type Response, type Said } from './messages.js'

/** The asker repeats a request sooner than this. */
const HOLD_MS = 3000
const MAX_HELD = 4096

export type Reply = (response: Response) => void

export class Desk {
  constructor(private readonly core: Core) {}

  onAsk(from: Member, ask: Said<'ask'>): void {
    const { now, keepers } = this.core
    const led = keepers.seats.covering(ask.position).filter(({ lead }) => lead)
    const leader = (
      led.find(({ charter }) => charter.id === ask.known) ??
      led.find(({ isOpen }) => isOpen) ??
      led.at(0)
    )?.lead
    if (!leader && ask.request.kind === 'commit') keepers.voting.witness(ask.position, ask.request)
    if (!leader) return this.redirect(from, ask)
    const retry = (): boolean => {
      if (leader.seat.lead === leader) return this.serve(leader, from, ask)
      this.onAsk(from, ask)
      return true
    }
    leader.staffing.noteRequest()
    if (!retry() && leader.held.length < MAX_HELD) leader.held.push({ retry, endsAt: now + HOLD_MS })
  }

  /** False if it must wait. */
  private serve(leader: Leader, from: Member, { serial, known, position, request }: Said<'ask'>): boolean {
    const { directory, post, voting, lending } = this.core.keepers
    const { seat } = leader
    const { id } = seat.charter
    if (seat.successors || !leader.hasLease) return false
    const reply: Reply = response => {
      const listing = known === id ? undefined : directory.listingOf(directory.note(seat.charter), known)
      post.send(from, { kind: 'reply', serial, listing, charter: id, response })
    }
    switch (request.kind) {
      case 'ping':
        reply({ kind: seat.isOpen ? 'done' : 'waiting' })
        return true
      case 'read':
        return voting.read(leader, request, reply)
      case 'prepare':
        return voting.prepare(leader, from, request, reply)
      case 'commit':
        return voting.commit(leader, from, request, reply)
      case 'abort':
        return voting.abort(leader, from, request, reply)
      case 'forget':
        return voting.forget(leader, from, request, reply)
      case 'list':
        return lending.list(leader, position, request, reply)
      case 'fetch':
        return lending.fetch(leader, request, reply)
      case 'save':
        return lending.save(leader, from, request, reply)
    }
  }

  private redirect(to: Member, { serial, position, known }: Said<'ask'>): void {
    const { now, keepers } = this.core
    const { seats, directory, post } = keepers
    const own = seats.covering(position).map(({ charter, leader, heardAt }) => ({
      ...directory.listingOf(directory.note(charter), known),
      leader: now - heardAt < LEASE_MS ? leader : undefined
    }))
    const others = directory
      .listingsFor(position, known)
      .filter(({ charter }) => charter.id !== known && !seats.get(charter.id))
    const response = { kind: 'elsewhere', listings: [...own, ...others].slice(0, MAX_LISTINGS) } as const
    post.send(to, { kind: 'reply', serial, listing: undefined, charter: undefined, response })
  }
}
