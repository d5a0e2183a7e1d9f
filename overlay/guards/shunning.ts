// Who is refused: offenders for a while, and banned persons for as long as they are banned.
import { base32 } from 'multiformats/bases/base32'
import { personOf, type PeerRecord } from '../peer-record.js'
import type { Core } from '../core.js'
import { MAX_QUARANTINED, QUARANTINE_MS } from '../limits.js'
import type { Link } from '../links/link.js'
import type { Offence } from '../types.js'
import { equalBytes } from '../wire/bytes.js'

interface Sentence {
  offence: Offence
  endsAt: number
}

const nameOfKey = (key: Uint8Array): string => `key ${base32.baseEncode(key)}`

export class Shunning {
  /** By person, which outlasts a restart, and by link key, which is known before any peer record. Oldest first. */
  private sentences: Map<string, Sentence> | undefined
  private banned: ReadonlySet<string> | undefined

  constructor(private readonly core: Core) {}

  get size(): number {
    return this.sentences?.size ?? 0
  }

  refuses(peerRecord: PeerRecord | undefined): boolean {
    if (!peerRecord || (!this.sentences && !this.banned)) return false
    return this.isBanned(peerRecord) || this.sentences?.has(personOf(peerRecord)) === true
  }

  refusesKey(key: Uint8Array): boolean {
    return this.sentences?.has(nameOfKey(key)) === true
  }

  /** For what the holder of a key said or did itself. */
  blame(key: Uint8Array, offence: Offence): void {
    const own = this.core.links.all.filter(link => equalBytes(link.key, key))
    // Until a greeting is over, `link.peer` is only whom hearsay made this peer expect.
    const peerRecord = own.find(link => link.state === 'active')?.peer?.peerRecord
    this.sentence(nameOfKey(key), offence)
    if (peerRecord) this.quarantine(peerRecord, offence)
    else this.core.host.offended?.(offence, undefined, key)
    for (const link of own) this.core.links.close(link, 'garbage')
  }

  /** The key on a peer record is refused only if a link has proved it: anyone can sign a peer record with another's key. */
  quarantine(peerRecord: PeerRecord, offence: Offence): void {
    const { links, host } = this.core
    const person = personOf(peerRecord)
    if (peerRecord.incarnation === this.core.peerRecord.incarnation) return
    const isNew = !this.refuses(peerRecord)
    this.sentence(person, offence)
    for (const link of links.active.filter(({ peer }) => this.refuses(peer.peerRecord))) this.expel(link, offence)
    if (isNew) host.offended?.(offence, peerRecord, peerRecord.key)
  }

  /** For a link whose greeting showed a peer record that is refused. */
  turnAway(link: Link, peerRecord: PeerRecord): void {
    const isBanned = this.isBanned(peerRecord)
    this.expel(link, isBanned ? 'banned' : (this.sentences?.get(personOf(peerRecord))?.offence ?? 'banned'))
    if (isBanned) this.core.host.offended?.('banned', peerRecord, link.key)
  }

  setBanned(persons: ReadonlySet<string>): void {
    this.banned = persons.size > 0 ? new Set(persons) : undefined
    for (const [name, { offence }] of this.sentences ?? []) if (offence === 'banned') this.sentences?.delete(name)
    for (const link of this.core.links.active.filter(({ peer }) => this.refuses(peer.peerRecord))) {
      if (link.peer.peerRecord) this.turnAway(link, link.peer.peerRecord)
    }
  }

  sweep(): void {
    if (!this.sentences) return
    for (const [name, { endsAt }] of this.sentences) {
      if (endsAt > this.core.now) return
      this.sentences.delete(name)
    }
    this.sentences = undefined
  }

  private isBanned(peerRecord: PeerRecord): boolean {
    return this.banned?.has(personOf(peerRecord)) === true
  }

  private expel(link: Link, offence: Offence): void {
    this.sentence(nameOfKey(link.key), offence)
    this.core.links.close(link, 'garbage')
  }

  private sentence(name: string, offence: Offence): void {
    const sentences = (this.sentences ??= new Map<string, Sentence>())
    sentences.delete(name)
    sentences.set(name, { offence, endsAt: this.core.now + QUARANTINE_MS })
    if (sentences.size > MAX_QUARANTINED) sentences.delete(sentences.keys().next().value ?? '')
  }
}
