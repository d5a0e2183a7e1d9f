// What a peer answers to the founder's survey: a summary of its replicas, and then all its records, as of one moment.
import type { Said } from '../../messaging/messages.js'
import { MAX_NEIGHBOURS, type Summary, type SurveyPage } from '../../messaging/shard-messages.js'
import { chunks } from '../../model/lists.js'
import { CERTIFICATE } from '../../wire/certificates.js'
import { personIn, type Member } from '../../wire/configurations.js'
import { isObjectKey } from '../disk/item-keys.js'
import type { Items } from '../disk/items.js'
import { reportOf } from '../ledger/former.js'
import type { Needs } from '../ledger/needs.js'

const KEPT_MS = 60_000
/** So many of the longest still fit a message. */
const TITLES_PER_PAGE = 14

type Parts = Needs<'items' | 'ledger' | 'neighbours' | 'addressBook' | 'messenger'>

export class Disclosure {
  private last?: { serial: number; summary: Summary; pages: SurveyPage[]; at: number }

  constructor(private readonly parts: Parts) {}

  onSurvey(from: Member, { serial, withPages, index }: Said<'survey'>): void {
    const { now, founder, messenger } = this.parts
    if (personIn(from) !== founder) return
    if (index === 0 && this.last?.serial !== serial)
      this.last = { serial, summary: this.summary(), pages: withPages ? this.pages() : [], at: now }
    const { last } = this
    if (last?.serial !== serial) return
    last.at = now
    const summary = index === 0 ? last.summary : undefined
    messenger.send(from, { kind: 'surveyed', serial, index, summary, page: last.pages[index - 1] })
  }

  tick(): void {
    if (this.last && this.parts.now - this.last.at > KEPT_MS) this.last = undefined
  }

  private summary(): Summary {
    const { ledger, addressBook, neighbours } = this.parts
    const { shards, former, copies } = ledger
    const fellows = [...shards.replicas.all, ...former.meta.replicas].flatMap(({ config }) => config.members)
    return {
      replicas: shards.replicas.all.map(reportOf),
      formerReplicas: former.meta.replicas,
      retired: [...shards.replicas.retired, ...former.meta.retired],
      wholeCopyOf: copies.wholeOf,
      neighbours: addressBook.whereaboutsOf([...new Set([...fellows, ...neighbours.linked])]).slice(0, MAX_NEIGHBOURS)
    }
  }

  private pages(): SurveyPage[] {
    const { ledger, items } = this.parts
    const pagesOf = (source: SurveyPage['source'], store: Items): SurveyPage[] =>
      store.packAll([...store.all]).map(bundle => ({ source, bundle }))
    const proofs = [...items.all].flatMap(({ key, proofs }) => (isObjectKey(key) ? proofs : []))
    const titles = [...new Set(proofs)].map(({ bytes }) => bytes).filter(bytes => bytes[0] === CERTIFICATE)
    const bundles = chunks(titles, TITLES_PER_PAGE).map(proofs => ({ items: [], proofs }))
    return [
      ...pagesOf('table', ledger.table.items),
      ...pagesOf('former', ledger.former.records.items),
      ...pagesOf('copies', ledger.copies.records.items),
      ...bundles.map(bundle => ({ source: 'titles' as const, bundle }))
    ]
  }
}
