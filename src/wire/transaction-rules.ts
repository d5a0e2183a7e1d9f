// Who may write what. It needs nothing but the transaction, so every keeper and every viewer checks all of it.
import { Malformed } from '../../overlay/index.js'
import { frozen } from '../model/json.js'
import { MAX_TRANSFERS } from '../model/limits.js'
import type { Proposal } from './certificates.js'
import { counterIn, holderIn, kindOf, thingIn, valueOf, type Kind, type Thing, type Value } from './ledger-values.js'
import type { Title } from './records.js'

interface Change<K extends Kind> {
  readonly key: string
  readonly version: number
  readonly before: Value<K> | undefined
  readonly after: Value<K> | undefined
}

type ThingChange = Change<'thing'> & ReturnType<typeof thingIn> & { readonly after: Thing }

/** Throws `Malformed` for a transaction that its signers had no right to. */
export function checkRules(proposal: Proposal): void {
  const titles = titlesIn(proposal)
  checkCounts(proposal)
  checkOffer(proposal, titles)
  checkNames(proposal)
  checkHomes(proposal)
}

function demand(holds: unknown, what: string): asserts holds {
  if (!holds) throw new Malformed(`a transaction that ${what}`)
}

function changesOf<K extends Kind>({ lines }: Proposal, kind: K): Array<Change<K>> {
  return lines
    .filter(({ key, after }) => after !== undefined && kindOf(key) === kind)
    .map(({ key, version, before, after }) => ({
      key,
      version,
      before: valueOf(kind, before),
      after: valueOf(kind, after!)
    }))
}

/** What a record that it reads or writes holds afterwards. */
function outcome<K extends Kind>({ lines }: Proposal, kind: K, key: string): Value<K> | undefined {
  const line = lines.find(one => one.key === key)
  demand(line, 'leaves out a record that it depends on')
  return valueOf(kind, line.after ?? line.before)
}

/** What it says of objects. Throws `Malformed`. */
export function titlesIn(proposal: Proposal): Title[] {
  const { by, offer, id: transaction } = proposal
  const things = changesOf(proposal, 'thing').map((change): ThingChange => {
    demand(change.after, "erases an object's record")
    return { ...change, ...thingIn(change.key), after: change.after }
  })
  const isArrival = ({ before, tenure }: ThingChange): boolean => !before && tenure > 0
  const titles: Title[] = []
  for (const object of new Set(things.map(thing => thing.object))) {
    const [held, next, ...more] = things.filter(thing => thing.object === object).sort((a, b) => a.tenure - b.tenure)
    // A creator's record comes into being with its first change. Keepers hold it to the object's definition.
    const before: Thing = held.before ?? { held: true, shared: held.after.shared, region: held.after.region }
    const last = next ?? held
    demand(more.length === 0 && !isArrival(held) && before.held && last.after.held, 'doubles or loses an object')
    for (const { after } of [held, last])
      demand(after.shared === before.shared && after.region === before.region, 'redefines an object')
    if (next) {
      const isOffered =
        offer?.from === held.owner && next.owner === by && offer.give.objects.some(({ id }) => id === object)
      demand(!held.after.held && isArrival(next) && next.tenure === held.tenure + 1, 'doubles an object')
      demand(next.tenure <= MAX_TRANSFERS && next.owner !== held.owner, 'gives an object too often')
      demand((held.owner === by || isOffered) && !before.home && !next.after.home, "gives another's object")
    } else if (held.owner !== by) {
      const { stowed, home } = held.after
      const isKept = !stowed && !before.stowed && JSON.stringify(home) === JSON.stringify(before.home)
      demand(before.shared && isKept, "changes another's object")
    }
    const { stowed = false, props = {}, kept = [], home, region, drop } = last.after
    const isDropped = JSON.stringify(drop) !== JSON.stringify(before.drop)
    demand(!isDropped || (drop?.by === by && [held.owner, last.owner].includes(by)), "drops another's object")
    if (home && held.owner === by)
      demand(outcome(proposal, 'plot', `plot/${home.plot}`)?.marker === object, 'marks a plot that it does not hold')
    titles.push({
      kind: 'title',
      id: object,
      person: by,
      incarnation: 0,
      transaction,
      owner: last.owner,
      giver: next ? held.owner : undefined,
      tenure: last.tenure,
      version: last.version + 1,
      isStowed: stowed,
      drop: drop && {
        kind: 'edit',
        id: object,
        person: drop.by,
        incarnation: 0,
        clock: drop.clock,
        zone: drop.zone,
        changes: { position: drop.position },
        deleted: []
      },
      props: frozen(props),
      kept,
      home,
      region
    })
  }
  return titles
}

function checkCounts(proposal: Proposal): void {
  const { by, offer } = proposal
  const sums = new Map<string, number>()
  const makers = new Map<string, number>()
  const add = (to: Map<string, number>, counter: string, amount: number): unknown =>
    to.set(counter, (to.get(counter) ?? 0) + amount)
  for (const { key, before = 0, after } of changesOf(proposal, 'count')) {
    demand(after !== undefined && after < 2 ** 48, 'erases or overfills a count')
    const [holder, counter] = [holderIn(key), counterIn(key)]
    add(sums, counter, after - before)
    if (holder === offer?.from) add(makers, counter, after - before)
    else demand(after >= before || holder === by, "spends another's count")
  }
  for (const [counter, sum] of sums) demand(sum === 0 || counter.startsWith(by), "issues another's counter")
  for (const { counter, amount } of offer?.give.counters ?? []) add(makers, counter, amount)
  for (const { counter, amount } of offer?.want.counters ?? []) add(makers, counter, -amount)
  for (const surplus of makers.values()) demand(surplus >= 0, 'takes more than an offer gives')
}

function checkOffer(proposal: Proposal, titles: readonly Title[]): void {
  const { by, offer, lines } = proposal
  for (const { key, after } of changesOf(proposal, 'offer'))
    demand(after && (holderIn(key) === by || key === offer?.key), "voids another's offer")
  if (!offer) return
  const slot = lines.find(({ key }) => key === offer.key)
  demand(offer.from !== by && (offer.to ?? by) === by, 'takes an offer that is meant for another')
  demand(slot?.after && slot.version === offer.version && slot.anchor === offer.anchor, 'takes an offer twice')
  for (const { id } of offer.want.objects) {
    const isHandedOver = titles.some(title => title.id === id && title.giver === by && title.owner === offer.from)
    demand(isHandedOver, 'keeps what an offer wants')
  }
}

function checkNames(proposal: Proposal): void {
  const { by } = proposal
  for (const { key, before, after } of changesOf(proposal, 'name')) {
    const above = key.slice(0, key.lastIndexOf('/'))
    const owner = before?.owner ?? (above === 'name' ? by : outcome(proposal, 'name', above)?.owner)
    demand(owner === by && (after?.owner ?? by) === by, "takes another's name")
  }
}

function checkHomes(proposal: Proposal): void {
  const { by } = proposal
  for (const { key, before, after } of changesOf(proposal, 'plot')) {
    demand((before?.owner ?? by) === by && (after?.owner ?? by) === by, "takes another's plot")
    if (after) demand(`plot/${outcome(proposal, 'home', `home/${by}`)?.plot}` === key, 'claims a second plot')
  }
  for (const { key, before, after } of changesOf(proposal, 'home')) {
    demand(holderIn(key) === by, "moves another's home")
    if (after) demand(outcome(proposal, 'plot', `plot/${after.plot}`)?.owner === by, "lives on another's plot")
    if (before && before.plot !== after?.plot)
      demand(!outcome(proposal, 'plot', `plot/${before.plot}`), 'claims a second plot')
  }
}
