// Limits connections. One that has not said hello yet costs its dialler nothing, so it must not keep others out.
import type { Core } from '../core.js'
import { MAX_LINKS } from '../limits.js'
import type { Link } from '../links/link.js'
import { equalBytes, Reader } from '../wire/bytes.js'
import { DIALS, TOLERATED_DIALS } from './rates.js'
import { KeyedBuckets } from './token-bucket.js'

/** A restart or a second try may overlap the first. */
const MAX_HANDSHAKES_PER_KEY = 2
/** A hello follows its connection at once, so one that is this late gives way to another link. */
const HELLO_TIMEOUT_MS = 500
/** Slots that connections without a hello leave to this peer's own dials. */
const RESERVED_SLOTS = 4
const MAX_KEYS = 64

const nameOf = (key: Uint8Array): number => new Reader(key).u48()
const isWaiting = (link: Link): boolean => !link.isOutgoing && link.state === 'handshake'

export class ConnectionGate {
  private readonly callers = new KeyedBuckets<number>(TOLERATED_DIALS, MAX_KEYS)
  private readonly called = new KeyedBuckets<number>(DIALS, MAX_KEYS)

  constructor(private readonly core: Core) {}

  /** Whether to take a connection, closing one that is still silent if it must. */
  admits(key: Uint8Array): boolean {
    const { links, quarantine } = this.core
    if (quarantine.refusesKey(key)) return false
    if (!this.callers.take(this.core.now, nameOf(key))) {
      quarantine.blame(key, 'flood')
      return false
    }
    const waiting = links.all.filter(isWaiting)
    const own = waiting.filter(link => equalBytes(link.key, key)).sort((a, b) => a.id - b.id)
    if (own.length >= MAX_HANDSHAKES_PER_KEY) links.close(own[0], 'unneeded')
    else if (waiting.length >= RESERVED_SLOTS && links.all.length >= MAX_LINKS - RESERVED_SLOTS) return this.makeRoom()
    return true
  }

  /** Closes the connection that has been silent for longest, if one is overdue. */
  makeRoom(): boolean {
    const { links, livenessTime } = this.core
    let oldest: Link | undefined
    for (const link of links.all) if (isWaiting(link) && (!oldest || link.id < oldest.id)) oldest = link
    if (!oldest || livenessTime - oldest.since < HELLO_TIMEOUT_MS) return false
    links.close(oldest, 'full')
    return true
  }

  /** Rate-limits dials to a key: forged peer records can bear a real key, and would make this peer flood its holder. */
  mayDial(key: Uint8Array): boolean {
    return this.called.take(this.core.now, nameOf(key))
  }

  sweep(): void {
    this.callers.sweep(this.core.now)
    this.called.sweep(this.core.now)
  }
}
