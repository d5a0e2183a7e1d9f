// A person's calls on the ledger: transactions, and offers, the inventory and a home, which are built on them.
import { homeRegionOf, parseKey } from '../../../keepers/disk/object-keys.js'
import * as checked from '../../../keepers/ledger/arguments.js'
import { TopHolders } from '../../../keepers/ledger/top-holders.js'
import type { Deadline, Failure } from '../../../keepers/shards/client.js'
import { checkedChanges } from '../../../model/blueprint.js'
import type { OpenCalls } from '../../../model/diagnosis.js'
import { isMap } from '../../../model/json.js'
import type { Answer, Keeping } from '../../../model/keeping.js'
import { CALL_TIMEOUT_MS, MAX_OFFERS, MAX_OPEN_RANKINGS, MAX_OPEN_TRANSACTIONS } from '../../../model/limits.js'
import type { Belonging, Goods, Home, OfferTerms, TopHolder, Vector3 } from '../../../model/objects.js'
import { Refusal } from '../../../model/refusal.js'
import {
  counterIn,
  countKey,
  thingIn,
  valueOf,
  type Kind,
  type Thing,
  type Value
} from '../../../wire/ledger-values.js'
import { offerFrom, offerKey, signOffer, type Wares } from '../../../wire/offers.js'
import { Attempt, type Committed } from './attempt.js'
import type { Draft } from './draft.js'
import type { Parts } from './needs.js'

/** Below the ground, and so outside any container. */
const MARKER_DEPTH = -1000
/** By then a proposal whose author has given up is too old for a yes. */
const DOUBT_MS = 12_000

const UNFOUND = "Those who store the inventory's objects cannot be reached."

type Found = (setback?: Failure | 'unfound') => void

export class Transactions {
  readonly counts = { commits: 0, restarts: 0 }
  private readonly attempts = new Set<Pick<Attempt<unknown>, 'giving' | 'abandon' | 'openCall'>>()
  private readonly rankings = new Set<TopHolders>()
  private readonly doubted = new Set<string>()
  private nextSlot?: number

  constructor(private readonly parts: Parts) {}

  get openCalls(): OpenCalls[] {
    return Array.from(this.attempts, ({ openCall }) => openCall)
  }

  /** An edit that came after the gift's list of edits would be void. */
  isGiving(id: string): boolean {
    for (const { giving } of this.attempts) if (giving.includes(id)) return true
    return this.doubted.has(id)
  }

  /** A gift whose outcome is unknown holds up edits until its keepers have answered a read. */
  doubt(ids: readonly string[]): void {
    const { clock } = this.parts
    for (const id of ids) {
      const answered: Answer<unknown> = ({ refusal }) => {
        if (refusal?.code === 'unreachable' || refusal?.code === 'conflict') clock.later(DOUBT_MS, ask)
        else this.doubted.delete(id)
      }
      const ask = (): void => new Attempt(this.parts, draft => draft.get(id), answered).step()
      if (!this.doubted.has(id)) clock.later(DOUBT_MS, ask)
      this.doubted.add(id)
    }
  }

  transact<T>(run: (draft: Draft) => T, done: Answer<Committed<T>>): void {
    if (this.attempts.size >= MAX_OPEN_TRANSACTIONS)
      throw new Refusal('too-fast', `Over ${MAX_OPEN_TRANSACTIONS} transactions await their answers.`)
    const attempt: Attempt<T> = new Attempt(this.parts, run, answer => {
      this.attempts.delete(attempt)
      done(answer)
    })
    this.attempts.add(attempt)
    attempt.step()
  }

  abandon(farewell: Refusal): void {
    for (const call of [...this.attempts, ...this.rankings]) call.abandon(farewell)
  }

  offer(terms: OfferTerms, done: Answer<string>): void {
    const { person: from, founder, random, host, store, tileMetres } = this.parts
    if (!isMap(terms) || Object.keys(terms).some(key => !['give', 'want', 'to'].includes(key)))
      throw new Refusal('bad-option', 'The terms of an offer are {give, want, to}.')
    const [give, want] = [checked.checkedGoods(terms.give, founder), checked.checkedGoods(terms.want, founder)]
    const to = terms.to === undefined ? undefined : checked.checkedPerson(terms.to)
    const slot = (this.nextSlot = ((this.nextSlot ?? Math.floor(random() * MAX_OFFERS)) + 1) % MAX_OFFERS)
    const waresOf = ({ objects, counters }: Required<Goods>): Wares => ({
      objects: objects.map(id => {
        const object = store.objects.get(id)
        return { id, region: object ? homeRegionOf(tileMetres, object) : '' }
      }),
      counters: Object.entries(counters).map(([counter, amount]) => ({ counter, amount }))
    })
    const sign = (draft: Draft): string => {
      const key = offerKey(from, slot)
      draft.space.knowledge.isWriting = draft.isSelfChecking = true
      draft.space.need(key, ...Object.keys(give.counters).map(counter => countKey(from, counter)))
      for (const id of give.objects) draft.writing(() => draft.own(draft.space.possession(id), 'offer it'))
      for (const [counter, amount] of Object.entries(give.counters))
        if (draft.count(counter) < amount) throw new Refusal('insufficient', 'You have less than the offer gives.')
      const { version, config } = draft.space.readOf(key)
      const { id: anchor, era, number } = config
      const body = { from, to, give: waresOf(give), want: waresOf(want), slot, version, anchor, era, number }
      return draft.space.isIncomplete ? '' : signOffer(body, host)
    }
    this.transact(sign, answer => done(answer.refusal ? answer : { value: answer.value.result }))
  }

  readOffer(text: string): ReturnType<Keeping['readOffer']> {
    const { proofs, founder } = this.parts
    const { from, to, give, want } = offerFrom(text, proofs.verify)
    const goodsOf = ({ objects, counters }: Wares): Goods => ({
      objects: objects.map(({ id }) => id),
      counters: Object.fromEntries(counters.map(({ counter, amount }) => [counter.replace(`${founder}/`, ''), amount]))
    })
    return { from, ...(to === undefined ? {} : { to }), give: goodsOf(give), want: goodsOf(want) }
  }

  inventory(done: Answer<Belonging[]>): void {
    const { now, store, person: owner, keepers, handoff, archiver } = this.parts
    const { copies, status } = keepers.ledger
    const endsAt = now + CALL_TIMEOUT_MS - 1000
    copies.refresh(copies.ownRange, { endsAt: endsAt - CALL_TIMEOUT_MS / 2, isImpatient: true }, failure => {
      if (failure) return done({ refusal: status.refusal(failure) })
      const stowed = this.ownThings().filter(({ thing }) => thing.stowed)
      for (const { id } of stowed) handoff.retain(id)
      const absent = stowed.filter(({ id }) => !store.objects.has(id))
      let [left, isWhole] = [1 + absent.length, true]
      const finish: Found = setback => {
        isWhole &&= !setback
        if (--left > 0) return
        if (!isWhole) return done({ refusal: new Refusal('unreachable', UNFOUND) })
        const value = stowed.flatMap(({ id, thing }) => {
          const object = store.objects.get(id)
          if (object && (object.removal || keepers.decrees.bars(object))) return []
          // So that it is at hand next time, whoever else is there.
          if (object) archiver.store(object, 'author')
          return [
            { id, name: object?.blueprint.name ?? '', owner, props: { ...object?.props, ...thing.props }, stowed: true }
          ]
        })
        done({ value })
      }
      for (const { id, thing } of absent) this.recall(id, thing.region, endsAt, finish)
      finish()
    })
  }

  balances(done: Answer<Record<string, number>>): void {
    const { now, founder, keepers } = this.parts
    const { copies, status } = keepers.ledger
    copies.refresh(copies.ownRange, { endsAt: now + CALL_TIMEOUT_MS / 2, isImpatient: true }, failure => {
      if (failure) return done({ refusal: status.refusal(failure) })
      const counts = this.own('count').map(([key, count = 0]) => [counterIn(key).replace(`${founder}/`, ''), count])
      done({ value: Object.fromEntries(counts) })
    })
  }

  topHolders(counter: string, limit: number, done: Answer<TopHolder[]>): void {
    if (this.rankings.size >= MAX_OPEN_RANKINGS)
      throw new Refusal('too-fast', `Over ${MAX_OPEN_RANKINGS} lists of top holders await their answers.`)
    const ranking: TopHolders = new TopHolders(this.parts, counter, limit, answer => {
      this.rankings.delete(ranking)
      done(answer)
    })
    this.rankings.add(ranking)
    ranking.read()
  }

  /** Brings an object here from afar. Without a region, it must be one that this person has made or been given. */
  find(id: string, given: string | undefined, deadline: Deadline, done: Found, hasCopied = false): void {
    const { items, ledger } = this.parts.keepers
    const stored = (): string | undefined => [...items.all].find(({ key }) => key.endsWith(`/00/${id}`))?.key
    const region =
      given ?? this.ownThings().find(own => own.id === id)?.thing.region ?? parseKey(stored() ?? '')?.region
    if (region !== undefined) return this.recall(id, region, deadline.endsAt, done)
    if (hasCopied) return done()
    ledger.copies.refresh(ledger.copies.ownRange, deadline, failure =>
      failure ? done(failure) : this.find(id, undefined, deadline, done, true)
    )
  }

  claimHome(claim: { position?: Vector3; guests?: string[] } | null, done: Answer<Home | undefined>): void {
    const { person, overlay, now, editor, store, plots } = this.parts
    if (claim !== null && (!isMap(claim) || Object.keys(claim).some(key => key !== 'position' && key !== 'guests')))
      throw new Refusal('bad-option', 'A claim is {position, guests}, or null to give up a home.')
    const { position = overlay.self(now).position } = checkedChanges({ position: claim?.position })
    const guests = claim?.guests === undefined ? undefined : checked.checkedGuests(claim.guests)
    const plot = claim && plots.at(position)
    let spawned: string | undefined
    const move = (draft: Draft): { home: Home | undefined; obsolete: string | undefined } => {
      const { space } = draft
      if (plot) space.need(`plot/${plot}`)
      const former = space.get('home', `home/${person}`)
      const stays = former?.plot === plot
      if (former && !stays) space.put('plot', `plot/${former.plot}`, undefined)
      if (!plot) {
        if (former) space.put('home', `home/${person}`, undefined)
        return { home: undefined, obsolete: former?.marker }
      }
      if (!stays && space.get('plot', `plot/${plot}`)) throw new Refusal('taken', "The plot is another person's home.")
      const home = { plot, guests: guests ?? former?.guests ?? [] }
      if (!stays) plots.checkVacant(plot, home.guests)
      const described = plots.describe(person, home)
      const [x, , z] = described.position
      // The size tells viewers that no shape of another's reached over the plot when it was claimed.
      const size: Vector3 | undefined = stays ? undefined : [described.size, 1, described.size]
      const known = former && store.objects.get(former.marker)
      const isMarked = stays && (known ? !known.removal : !space.knowledge.recalled.has(former.marker))
      const marker = isMarked
        ? former.marker
        : (spawned ??= editor.spawn({ name: 'home', shape: 'none', position: [x, MARKER_DEPTH, z], size }).id)
      const possession = space.possession(marker, undefined, former?.region)
      space.change(possession, { home })
      space.put('plot', `plot/${plot}`, { owner: person, marker })
      space.put('home', `home/${person}`, { ...home, marker, region: possession.thing.region })
      return { home: described, obsolete: isMarked ? undefined : former?.marker }
    }
    let region: string | undefined
    const run = (draft: Draft): ReturnType<typeof move> => {
      const result = move(draft)
      region = valueOf('home', draft.space.readOf(`home/${person}`).value)?.region
      return result
    }
    this.transact(run, answer => {
      if (answer.refusal?.code !== 'outcome-unknown')
        this.discard(answer.refusal ? spawned : answer.value.result.obsolete, region)
      done(answer.refusal ? answer : { value: answer.value.result.home })
    })
  }

  private discard(marker: string | undefined, region: string | undefined): void {
    const { now, store, editor, person } = this.parts
    if (marker === undefined) return
    const remove = (): void => {
      const object = store.objects.get(marker)
      if (object?.owner === person && !object.removal) editor.remove(object)
    }
    if (store.objects.has(marker)) remove()
    else this.find(marker, region, { endsAt: now + CALL_TIMEOUT_MS }, remove)
  }

  /** A copy of this peer's own will do if the archive has no quorum. Who owns the object is the ledger's word either way. */
  private recall(id: string, region: string, endsAt: number, done: Found): void {
    const { now, store, keepers, restorer } = this.parts
    const isImpatient = store.objects.has(id) || keepers.archive.familyOf(region, id).length > 0
    restorer.recall(id, region, { patienceMs: endsAt - now, isImpatient }, isWhole =>
      done(isWhole || store.objects.has(id) ? undefined : 'unfound')
    )
  }

  private ownThings(): Array<{ id: string; thing: Thing }> {
    return this.own('thing').flatMap(([key, thing]) => (thing?.held ? { id: thingIn(key).object, thing } : []))
  }

  /** From this peer's copies of its person's records. */
  private own<K extends Kind>(kind: K): Array<[key: string, value: Value<K> | undefined]> {
    const { records, ownRange } = this.parts.keepers.ledger.copies
    const found = records.items.within(ownRange).filter(({ key }) => key.startsWith(`${kind}/${this.parts.person}/`))
    return found.map(({ key }) => [key, valueOf(kind, records.read(key).value)])
  }
}
