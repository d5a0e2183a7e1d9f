import { Conduct } from '../guards/conduct.js'
import { Standing } from '../guards/doubts.js'
import { Meters } from '../guards/meters.js'
import { NONE } from '../lists.js'
import { NO_STUB, type Known } from '../peers/known.js'
import { Agenda } from '../reports/agenda.js'
import type { Report } from '../reports/report.js'
import { NEVER } from '../tuning.js'
import type { LinkId } from '../types.js'
import { USEFUL } from '../wire/codes.js'
import type { Mail, Parcel } from '../wire/parcel.js'
import { LinkClock } from './clock.js'
import { References } from './references.js'

export type LinkState = 'dialling' | 'greeting' | 'active' | 'closed'

/** Bits of `Link.owed`: messages that go into the next frame. */
export const OWES_PING = 1
export const OWES_ECHO = 2
export const OWES_ACK = 4
export const OWES_HELLO = 8

/** A parcel that the next hop has not acknowledged yet. */
export interface Unacknowledged {
  parcel: Parcel
  sentAt: number
  isRerouted: boolean
}

/** One link, from its dial to its close. */
export class Link {
  /** Whom the link leads to: from the dial if that was known, else from the greeting. */
  peer: Known | undefined = undefined
  /** Whether the dial was a blind one: to an invite, a DHT record or a peer that was lost. */
  isProbe = false
  readonly clock = new LinkClock()

  /** When the latest frame from the other end was sent. */
  heardAt = 0
  isPinged = false
  isSuspect = false
  /** Active, and neither suspect nor spare. */
  isListed = false

  /** Others have been asked to take over its cell, and their word goes before its own. */
  isDoubted = false
  readonly standing = new Standing()
  /** Peers that it alone has named, and since when those are too many. */
  introduced = 0
  excessiveSince = NEVER
  /** Others have failed to confirm them. */
  hasFailedTrial = false
  /** Samples that it may still send, and those that wait to be sent to it. */
  samplesAsked = 0
  samples: readonly Known[] = NONE
  readonly meters = new Meters()
  readonly conduct = new Conduct()

  need = USEFUL
  toldNeed = USEFUL
  theirNeed = USEFUL
  /** Since when neither end has needed it, else `NEVER`. */
  spareSince = NEVER

  /** The other end's links, by its slots: their stubs, and their records where this peer has them. */
  readonly neighbourStubs: number[] = []
  readonly neighbours: Array<Known | undefined> = []
  /** This peer's links as the other end was last told them: ids by slot, 0 for none. */
  readonly toldLinks: number[] = []
  toldLinksVersion = -1

  /** This peer's cell among the other end's links: x, z and half the square of each bordering site, from this site. */
  borders: number[] = []
  /** The other end's own cell among its links, in the same form, from its site. */
  theirBorders: number[] = []
  /** Those in range whose sites lie in that cell: no link of the other end is nearer to them than it is. */
  upstream: readonly Known[] = NONE
  /** Peers that the other end is told of for the sake of its triangulation or its walk, wherever they are. */
  guides: Known[] = []
  /** Something that `borders` or `guides` rest on has changed. */
  isCellStale = true
  /** The other end's site has changed, or this peer's. */
  isRangeStale = true

  /** Whom the other end tells of, by its references. */
  readonly heard: Array<Known | undefined> = []
  heardCount = 0
  readonly references = new References()
  readonly reports: Report[] = []
  readonly agenda = new Agenda()
  /** Messages of one number, such as `UNBIND` and `ASK_CARD`, as pairs of code and number, waiting for a frame. */
  readonly notices: number[] = []
  owed = 0
  theirCardIsOld = false

  readonly mail: Mail[] = []
  mailBytes = 0
  readonly unacknowledged: Unacknowledged[] = []
  unacknowledgedBytes = 0
  parcelsAcknowledged = 0
  parcelsReceived = 0

  /** When a frame must go, even if no pose is due; `NEVER` when nothing waits. */
  flushAt = NEVER
  isBackedUp = false

  constructor(
    readonly id: LinkId,
    readonly slot: number,
    readonly key: Uint8Array,
    readonly isOutgoing: boolean,
    public state: LinkState,
    /** When it entered its state. */
    public since: number
  ) {}

  /** Whether this peer tells its links that it has this one, so that they leave this one's cell alone. */
  get isTrusted(): boolean {
    return this.isListed && !this.isDoubted
  }

  /** None of its hearsay is taken. */
  get isDiscredited(): boolean {
    return this.hasFailedTrial || this.standing.isProven
  }

  reportUnder(reference: number): Report | undefined {
    return this.reports.find(report => report.reference === reference)
  }

  resolveNeighbour(stub: number, known: Known | undefined): void {
    const slot = this.neighbourStubs.indexOf(stub)
    if (slot < 0) return
    this.isCellStale ||= this.neighbours[slot]?.isCurrent === true || known?.isCurrent === true
    this.neighbours[slot] = known
  }

  setNeighbour(slot: number, stub: number, known: Known | undefined): void {
    while (this.neighbourStubs.length <= slot) {
      this.neighbourStubs.push(NO_STUB)
      this.neighbours.push(undefined)
    }
    // A stub stands in one slot only, so that `resolveNeighbour` leaves no record behind.
    const earlier = stub === NO_STUB ? -1 : this.neighbourStubs.indexOf(stub)
    if (earlier >= 0) this.setNeighbour(earlier, NO_STUB, undefined)
    this.neighbourStubs[slot] = stub
    this.neighbours[slot] = known
  }
}

/** A link whose greeting is over. */
export type ActiveLink = Link & { peer: Known }
