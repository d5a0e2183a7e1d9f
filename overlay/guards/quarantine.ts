// Peers that are refused: offenders for a while, and banned persons for as long as they are banned.
import { base32 } from 'multiformats/bases/base32'
import { BoundedMap } from '../bounded-map.js'
import { personOf, type PeerRecord } from '../peer-record.js'
import type { Core } from '../core.js'
import { MAX_QUARANTINED, QUARANTINE_MS } from '../limits.js'
import type { Link } from '../links/link.js'
import type { Offence } from '../types.js'
import { equalBytes } from '../wire/bytes.js'

interface Term {
  offence: Offence
  endsAt: number
}

const nameOfKey = (key: Uint8Array): string => `key ${base32.baseEncode(key)}`

export class Quarantine {
  /** By person, which outlasts a restart, and by link key, which is known before any peer record. Oldest first. */
  private terms: Map<string, Term> | undefined
  private banned: ReadonlySet<string> | undefined

  constructor(private readonly core: Core) {}

  get size(): number {
    return this.terms?.size ?? 0
  }

  refuses(peerRecord: PeerRecord | undefined): boolean {
    if (!peerRecord || (!this.terms && !this.banned)) return false
    return this.isBanned(peerRecord) || this.terms?.has(personOf(peerRecord)) === true
  }

  refusesKey(key: Uint8Array): boolean {
    return this.terms?.has(nameOfKey(key)) === true
  }

  /** Quarantines the holder of a link key, for a first-hand offence. */
  blame(key: Uint8Array, offence: Offence): void {
    const own = this.core.links.all.filter(link => equalBytes(link.key, key))
    // Until the handshake is over, `link.peer` is only an expectation based on hearsay.
    const peerRecord = own.find(link => link.state === 'active')?.peer?.peerRecord
    this.startTerm(nameOfKey(key), offence)
    if (peerRecord) this.add(peerRecord, offence)
    else this.core.host.offended?.(offence, undefined, key)
    for (const link of own) this.core.links.close(link, 'garbage')
  }

  /** Quarantines the person, but the record's key only if a link has proved it: anyone can name any key. */
  add(peerRecord: PeerRecord, offence: Offence): void {
    const { links, host } = this.core
    const person = personOf(peerRecord)
    if (peerRecord.incarnation === this.core.peerRecord.incarnation) return
    const isNew = !this.refuses(peerRecord)
    this.startTerm(person, offence)
    for (const link of links.active.filter(({ peer }) => this.refuses(peer.peerRecord))) this.expel(link, offence)
    if (isNew) host.offended?.(offence, peerRecord, peerRecord.key)
  }

  /** For a link whose handshake showed a peer record that is refused. */
  turnAway(link: Link, peerRecord: PeerRecord): void {
    const isBanned = this.isBanned(peerRecord)
    this.expel(link, isBanned ? 'banned' : (this.terms?.get(personOf(peerRecord))?.offence ?? 'banned'))
    if (isBanned) this.core.host.offended?.('banned', peerRecord, link.key)
  }

  setBanned(persons: ReadonlySet<string>): void {
    this.banned = persons.size > 0 ? new Set(persons) : undefined
    for (const [name, { offence }] of this.terms ?? []) if (offence === 'banned') this.terms?.delete(name)
    for (const link of this.core.links.active.filter(({ peer }) => this.refuses(peer.peerRecord))) {
      if (link.peer.peerRecord) this.turnAway(link, link.peer.peerRecord)
    }
  }

  sweep(): void {
    if (!this.terms) return
    for (const [name, { endsAt }] of this.terms) {
      if (endsAt > this.core.now) return
      this.terms.delete(name)
    }
    this.terms = undefined
  }

  private isBanned(peerRecord: PeerRecord): boolean {
    return this.banned?.has(personOf(peerRecord)) === true
  }

  private expel(link: Link, offence: Offence): void {
    this.startTerm(nameOfKey(link.key), offence)
    this.core.links.close(link, 'garbage')
  }

  private startTerm(name: string, offence: Offence): void {
    this.terms ??= new BoundedMap(MAX_QUARANTINED)
    this.terms.set(name, { offence, endsAt: this.core.now + QUARANTINE_MS })
  }
}
