// The founder asks every peer that it can reach what that holds of the ledger, and each names more peers.
import type { Said } from '../../messaging/messages.js'
import type { Summary, SurveyPage } from '../../messaging/shard-messages.js'
import { peerOf, type Member } from '../../wire/configurations.js'
import { idFrom } from '../../wire/ids.js'
import type { Proof } from '../../wire/records.js'
import type { Needs } from '../ledger/needs.js'

const RETRY_MS = 1000
/** Of silence. A peer that has begun to answer is busy, and gets longer. */
const SUMMARY_TRIES = 5
const PAGE_TRIES = 15
/** A peer has this long for its pages, and more for each byte, so that none can keep a recovery from ending. */
const GRACE_MS = 20_000
const MS_PER_BYTE = 1 / 100
const AT_ONCE = 64
const MAX_PEERS = 4096

/** What one peer has answered. */
export interface Holdings {
  readonly member: Member
  readonly summary: Summary
  /** Proofs by their keys. */
  readonly stores: Record<Exclude<SurveyPage['source'], 'titles'>, Map<string, Proof>>
  readonly titles: Proof[]
}

interface Query {
  index: number
  tries: number
  askAt: number
  /** Of its pages, and when it has had its time for so many. */
  bytes: number
  endsAt: number
  holdings?: Holdings
}

export interface SurveyOptions {
  /** Otherwise only summaries, and from the peers that those name too. */
  withPages: boolean
  /** Ids of peers to ask. It is called again and again, since more may become known. */
  peers: () => Iterable<string>
  /** For links that are still being made. */
  leastMs: number
}

export class Survey {
  /** Of those that have answered in full. */
  readonly holdings: Holdings[] = []
  private readonly serial: number
  private readonly startedAt: number
  private readonly open = new Map<string, Query>()
  private readonly met = new Set<string>()
  /** Most peers send the same proofs, and each is checked once. */
  private readonly proofs = new Map<string, Proof>()

  constructor(
    private readonly parts: Needs<'quota' | 'ledger' | 'proofs' | 'addressBook' | 'messenger'>,
    private readonly options: SurveyOptions
  ) {
    this.serial = Math.floor(parts.random() * 2 ** 28)
    this.startedAt = parts.now
    this.tick()
  }

  get isOver(): boolean {
    return this.open.size === 0 && this.parts.now - this.startedAt >= this.options.leastMs
  }

  tick(): void {
    this.add([this.parts.peerId, ...this.options.peers()])
    for (const [id, query] of [...this.open].slice(0, AT_ONCE)) {
      if (this.parts.now < query.askAt) continue
      if (query.tries < (query.holdings ? PAGE_TRIES : SUMMARY_TRIES)) this.ask(id, query)
      else this.open.delete(id)
    }
  }

  onAnswer(from: Member, { serial, index, summary, page }: Said<'surveyed'>): void {
    const id = peerOf(from)
    const query = this.open.get(id)
    if (serial !== this.serial || query?.index !== index) return
    if (index === 0 && summary) {
      const stores = { table: new Map(), former: new Map(), copies: new Map() }
      query.holdings = { member: from, summary, stores, titles: [] }
      query.endsAt = this.parts.now + GRACE_MS
      if (!this.options.withPages) this.add(this.parts.addressBook.locate(summary.neighbours))
    }
    const { holdings } = query
    if (holdings?.member !== from) return
    if (page) {
      const bytes = page.bundle.proofs.reduce((sum, { length }) => sum + length, 0)
      query.bytes += bytes
      query.endsAt += bytes * MS_PER_BYTE
      // It may hold each record as a replica, a former one, a copy and a title.
      if (this.parts.now > query.endsAt || query.bytes > 4 * this.parts.quota.bytes) return void this.open.delete(id)
      this.take(holdings, page)
    }
    if (this.options.withPages && (page || index === 0))
      return this.ask(id, Object.assign(query, { index: index + 1, tries: 0 }))
    this.open.delete(id)
    this.holdings.push(holdings)
  }

  private add(ids: Iterable<string>): void {
    for (const id of ids) {
      if (this.met.has(id) || this.met.size >= MAX_PEERS) continue
      this.met.add(id)
      this.open.set(id, { index: 0, tries: 0, askAt: -Infinity, bytes: 0, endsAt: Infinity })
    }
  }

  private ask(id: string, query: Query): void {
    const { now, ledger, messenger } = this.parts
    Object.assign(query, { tries: query.tries + 1, askAt: now + RETRY_MS })
    // In the same envelope, so that it has stopped voting before it says what it holds.
    if (query.index === 0) ledger.epochs.tell(id)
    messenger.send(id, { kind: 'survey', serial: this.serial, withPages: this.options.withPages, index: query.index })
  }

  private take({ stores, titles }: Holdings, { source, bundle }: SurveyPage): void {
    const proofs = bundle.proofs.map(bytes => {
      const id = idFrom(bytes)
      if (!this.proofs.has(id)) this.proofs.set(id, this.parts.proofs.readProof(bytes))
      return this.proofs.get(id)!
    })
    if (source === 'titles') return void titles.push(...proofs)
    for (const { key, fingerprints } of bundle.items) {
      const proof = proofs.find(({ fingerprint }) => fingerprint === fingerprints[0])
      if (proof) stores[source].set(key, proof)
    }
  }
}
