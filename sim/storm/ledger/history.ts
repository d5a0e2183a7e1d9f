// What a ledger storm asked for and was told, and what the world holds afterwards: plain data for the checker.
import type { KeptState, Vector3 } from '../../../src/world/index.js'

/** Persons and items go by their ids, and counters as `ISSUER/NAME`. */
export type Effect =
  | { kind: 'move'; item: string; from: string; to: string }
  | { kind: 'take'; item: string }
  | { kind: 'drop'; item: string; position: Vector3 }
  /** Without `from`, the amount is issued. */
  | { kind: 'pay'; counter: string; amount: number; from?: string; to: string }
  | { kind: 'name'; path: string; owner: string }
  | { kind: 'accept' | 'withdraw'; offer: number }

export interface Call {
  /** For messages. */
  label: string
  effects: Effect[]
  /** The key of the call's marker: a count that only this call raises, by 1, and that so shows whether it took effect. */
  marker?: string
  startedAtMs: number
  answeredAtMs?: number
  /** Each is `committed` or a refusal's code. */
  answers: string[]
  /** Its peer went before it was answered. */
  isOrphan?: boolean
  /** It was made in a settled world, and has no reason to fail. */
  mustCommit?: boolean
}

export interface Item {
  id: string
  creator: string
  position: Vector3
  /** False while it may have gone with its creator, before anyone else had it. */
  isPromised: boolean
}

export interface History {
  items: Item[]
  calls: Call[]
  /** Reads of markers, each begun after its call was answered as committed. */
  reads: Array<{ label: string; times: number }>
}

export interface Witness extends KeptState {
  name: string
  person: string
  position: Readonly<Vector3>
  sees: ReadonlyArray<{ id: string; owner: string; position: Readonly<Vector3> }>
  /** Ids, or the code that `inventory` was refused with. */
  inventory: string[] | string
}

export interface Audit {
  aoi: number
  /** Every peer that is present. */
  witnesses: Witness[]
  /** What a transaction reads: each name's owner, and each count by its record's key. */
  names: ReadonlyMap<string, string>
  counts: ReadonlyMap<string, number>
}

export function outcomeOf({ answers }: Call): 'committed' | 'refused' | 'unknown' {
  if (answers[0] === 'committed') return 'committed'
  return answers.length === 0 || answers[0] === 'outcome-unknown' || answers[0] === 'left' ? 'unknown' : 'refused'
}

export function countKey(person: string, counter: string): string {
  return `count/${person}/${counter}`
}
