// Checks a history against what the world holds afterwards. It shares no logic with the ledger.
import { RING } from '../../../src/wire/ring.js'
import { countKey, outcomeOf, type Audit, type Call, type Effect, type History, type Witness } from './history.js'
import { checkItems } from './items.js'

type Kept = Witness['records'][number]

/** Calls with an unknown outcome and no marker. Every combination of their outcomes is tried, hence the limit. */
export const MAX_UNMARKED_UNKNOWNS = 8

/** A line for each violation. */
export function checkHistory(history: History, audit: Audit): string[] {
  const { records, forks } = newestRecords(audit.witnesses)
  const isMarked = ({ marker }: Call): boolean => Number(records.get(marker ?? '')?.value ?? 0) > 0
  const unknown = history.calls.filter(call => outcomeOf(call) === 'unknown')
  const sure = [...history.calls.filter(call => outcomeOf(call) === 'committed'), ...unknown.filter(isMarked)]
  const open = unknown.filter(({ marker }) => marker === undefined)
  if (open.length > MAX_UNMARKED_UNKNOWNS) throw new RangeError(`${open.length} calls may have gone either way`)
  let fewest: string[] | undefined
  for (let ways = 0; ways < 2 ** open.length && fewest?.length !== 0; ways++) {
    const done = [...sure, ...open.filter((_, bit) => (ways >> bit) & 1)]
    const effects = done.flatMap(call => call.effects)
    const lines = [
      ...checkItems(history.items, effects, records, audit),
      ...checkCounts(history, effects, records, audit),
      ...checkNames(effects, audit),
      ...checkOffers(done)
    ]
    if (fewest === undefined || lines.length < fewest.length) fewest = lines
  }
  const answers = history.calls.flatMap(call => checkAnswer(call, records))
  const misreads = history.reads.flatMap(({ label, times }) => (times === 1 ? [] : `${label}, and gets ${times}`))
  return [...forks, ...answers, ...misreads, ...fewest!, ...checkShards(audit.witnesses)]
}

/** Former keepers may still hold older versions, but no two copies of one version may differ. */
function newestRecords(witnesses: readonly Witness[]): { records: Map<string, Kept>; forks: string[] } {
  const records = new Map<string, Kept>()
  const writers = new Map<string, string>()
  const forks = new Set<string>()
  for (const record of witnesses.flatMap(witness => witness.records)) {
    const { key, version, transaction } = record
    const name = `version ${version} of ${key}`
    if ((writers.get(name) ?? transaction) !== transaction) forks.add(`two transactions wrote ${name}`)
    writers.set(name, transaction)
    if (version > (records.get(key)?.version ?? -Infinity)) records.set(key, record)
  }
  return { records, forks: [...forks] }
}

function checkAnswer(call: Call, records: ReadonlyMap<string, Kept>): string[] {
  const { label, answers, marker } = call
  const outcome = outcomeOf(call)
  if (answers.length > 1) return [`${label} was answered ${answers.length} times`]
  if (answers.length === 0 && !call.isOrphan) return [`${label} was never answered`]
  if (call.mustCommit && outcome !== 'committed') return [`${label} failed in a settled world: ${answers[0]}`]
  if (marker === undefined) return []
  const times = Number(records.get(marker)?.value ?? 0)
  if (times > 1) return [`${label} took effect ${times} times`]
  if (outcome === 'committed' && times === 0) return [`${label} was committed, and is undone`]
  return outcome === 'refused' && times === 1 ? [`${label} was refused as ${answers[0]}, and took effect`] : []
}

/** Each balance is what was paid in less what was paid out, so the coins are conserved. */
function checkCounts(history: History, effects: Effect[], records: ReadonlyMap<string, Kept>, audit: Audit): string[] {
  const markers = new Set(history.calls.map(({ marker }) => marker))
  const due = new Map<string, number>()
  const add = (key: string, amount: number): void => void due.set(key, (due.get(key) ?? 0) + amount)
  for (const key of [...records.keys(), ...audit.counts.keys()])
    if (key.startsWith('count/') && !markers.has(key)) add(key, 0)
  for (const effect of effects) {
    if (effect.kind !== 'pay') continue
    add(countKey(effect.to, effect.counter), effect.amount)
    if (effect.from !== undefined) add(countKey(effect.from, effect.counter), -effect.amount)
  }
  return [...due].flatMap(([key, amount]) => {
    const kept = Number(records.get(key)?.value ?? 0)
    const read = audit.counts.get(key) ?? kept
    if (kept !== amount) return [`${key} is ${kept}, but the payments make it ${amount}`]
    if (read !== amount) return [`${key} reads as ${read}, but the payments make it ${amount}`]
    return amount < 0 ? [`${key} is overdrawn: ${amount}`] : []
  })
}

/** A storm never gives a name up. */
function checkNames(effects: Effect[], { names }: Audit): string[] {
  const claims = effects.filter(effect => effect.kind === 'name')
  return [...new Set([...claims.map(({ path }) => path), ...names.keys()])].flatMap(path => {
    const owners = [...new Set(claims.filter(claim => claim.path === path).map(({ owner }) => owner))]
    if (owners.length > 1) return [`the name ${path} went to ${owners.join(' and ')}`]
    if (names.get(path) === owners.at(0)) return []
    return [`the name ${path} belongs to ${names.get(path) ?? 'nobody'}, but went to ${owners.at(0) ?? 'nobody'}`]
  })
}

function checkOffers(done: readonly Call[]): string[] {
  const those = (kind: 'accept' | 'withdraw'): Array<{ call: Call; offer: number }> =>
    done.flatMap(call => call.effects.flatMap(effect => (effect.kind === kind ? [{ call, offer: effect.offer }] : [])))
  const [accepts, withdrawals] = [those('accept'), those('withdraw')]
  return accepts.flatMap(({ call, offer }, index) => {
    if (accepts.findIndex(other => other.offer === offer) < index) return [`offer ${offer} was accepted twice`]
    const isVoid = withdrawals.some(
      other =>
        other.offer === offer && outcomeOf(other.call) === 'committed' && other.call.answeredAtMs! < call.startedAtMs
    )
    return isVoid ? [`offer ${offer} was accepted after it had been withdrawn`] : []
  })
}

/** No lock is left, and each point of either ring has one leader. */
function checkShards(witnesses: readonly Witness[]): string[] {
  const locks = witnesses.flatMap(({ name, ledgerReplicas }) =>
    ledgerReplicas.flatMap(({ inDoubt, config }) =>
      inDoubt > 0 ? `${name} still holds the locks of ${inDoubt} transactions in ${config}` : []
    )
  )
  return [...locks, ...checkRing('ledger', witnesses), ...checkRing('archive', witnesses)]
}

function checkRing(ring: 'ledger' | 'archive', witnesses: readonly Witness[]): string[] {
  const replicas = witnesses.flatMap(witness => (ring === 'ledger' ? witness.ledgerReplicas : witness.replicas))
  const lines: string[] = []
  const at = (point: number): string => (point / RING).toFixed(4)
  let reached = 0
  for (const { low, high } of replicas.filter(({ isLeader }) => isLeader).sort((a, b) => a.low - b.low)) {
    if (low > reached) lines.push(`the ${ring} has no leader from ${at(reached)} to ${at(low)}`)
    if (low < reached) lines.push(`the ${ring} has two leaders from ${at(low)} to ${at(Math.min(high, reached))}`)
    reached = Math.max(reached, high)
  }
  return reached < RING ? [...lines, `the ${ring} has no leader from ${at(reached)} on`] : lines
}
