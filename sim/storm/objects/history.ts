// What a storm's peers did to objects, and what they were told of it. Plain data, for the checkers.
import type { Vector3 } from '../../../src/world/index.js'

export type Kind = 'crate' | 'part' | 'room' | 'body' | 'spinner' | 'timer' | 'counter'

/** A change that must survive once it is acknowledged. */
export interface Change {
  isAcknowledged: boolean
  /** At some moment, all who held it had died. */
  isForfeit: boolean
}

export interface Tracked extends Change {
  id: string
  kind: Kind
  parent: string | null
  /** Here and below, a peer's name stands for one incarnation. */
  creator: string
  isLasting: boolean
  /** Whether anyone has grabbed or pinned it, so that it need not be where its last edit put it. */
  wasHandled: boolean
  removal?: Change
  edits: Edit[]
  /** Of a counter. An `add` that timed out, or whose sender went, may or may not have been handled. */
  adds: { acknowledged: number; unanswered: number }
}

export interface Edit extends Change {
  key: string
  /** No other edit writes it. */
  value: number
  /** The edit whose value its author saw there. */
  over: Edit | undefined
  /** Set in the same call. */
  position?: Vector3
}

interface Call {
  by: string
  what: string
  answers: number
}

export interface Racer {
  name: string
  /** `granted`, or a refusal's code. */
  answer: string | undefined
  wasToldLost: boolean
  /** These two as they were when the race was judged. */
  isAlive: boolean
  isHolding: boolean
}

interface Race {
  object: string
  atMs: number
  racers: Racer[]
}

/** Each sender numbers its events from 1. */
export interface Numbered {
  sender: string
  number: number
  object: string
}

export interface History {
  /** Whether the storm had no crashes, freezes, partitions, loss or blocked pairs. */
  isClean: boolean
  objects: Map<string, Tracked>
  calls: Call[]
  races: Race[]
  /** By receiver, in the order of arrival. */
  heard: Map<string, Numbered[]>
  /** Events that a receiver stayed near for, on a sound network. */
  owed: Array<Numbered & { receiver: string }>
  /** Behaviours that threw. */
  failures: string[]
}

export function emptyHistory(isClean: boolean): History {
  return { isClean, objects: new Map(), calls: [], races: [], heard: new Map(), owed: [], failures: [] }
}

/** The object, then its parent, and so on to its root. */
export function lineageOf({ objects }: History, tracked: Tracked): Tracked[] {
  const lineage = [tracked]
  for (let { parent } = tracked; parent !== null; { parent } = lineage.at(-1)!) lineage.push(objects.get(parent)!)
  return lineage
}

export function editOf({ edits }: Tracked, value: unknown): Edit | undefined {
  return edits.find(edit => edit.value === value)
}

/** Whether `later` was written by someone who had seen `earlier`, or a value that came after it. */
export function follows(later: Edit, earlier: Edit): boolean {
  for (let edit = later.over; edit !== undefined; edit = edit.over) if (edit === earlier) return true
  return false
}

/** Whether a property that shows `shown` has gone back behind `edit`. Of two that raced, either may win. */
export function isUndone(edit: Edit, shown: Edit | undefined): boolean {
  return shown === undefined || follows(edit, shown)
}
