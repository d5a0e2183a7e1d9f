// A last-writer-wins map. A deleted property leaves a tombstone; when those fill an object, a purge replaces them.
import { mix } from '../../overlay/index.js'
import type { Blueprint } from '../model/blueprint.js'
import { MAX_PROPS } from '../model/limits.js'
import { ensure } from '../model/lists.js'
import type { Edit, Purge } from '../wire/records.js'
import { LOOKS } from './rights.js'

/** The winning edit of each field. A property's field is its name after a dot. */
export type Edits = Map<string, Edit>
export type Changing = Pick<Edit, 'changes' | 'deleted' | 'purge'>

/** The field of the latest edit that has a purge. */
const PURGE = 'purge'

export function fieldsOf({ changes, deleted, purge }: Changing): string[] {
  const props = [...Object.keys(changes.props ?? {}), ...deleted].map(name => `.${name}`)
  return [...LOOKS.filter(field => field in changes), ...props, ...(purge ? [PURGE] : [])]
}

/** Its changes to the fields that pass the test. */
export function partOf({ changes, deleted }: Changing, isTaken: (field: string) => boolean): Changing {
  const { props = {}, ...looks } = changes
  const taken = Object.entries(props).filter(([name]) => isTaken(`.${name}`))
  const part = Object.fromEntries(Object.entries(looks).filter(([field]) => isTaken(field)))
  return {
    changes: { ...part, ...(taken.length > 0 && { props: Object.fromEntries(taken) }) },
    deleted: deleted.filter(name => isTaken(`.${name}`))
  }
}

/** Says whether it won any field, if only for a moment. */
export function takeEdit(edits: Edits, edit: Edit): boolean {
  let isChanged = false
  for (const field of fieldsOf(edit)) {
    const rival = edits.get(field)
    if (rival && compare(edit, rival) <= 0) continue
    edits.set(field, edit)
    isChanged = true
  }
  const purge = isChanged ? edits.get(PURGE)?.purge : undefined
  if (purge) for (const [field, one] of edits) if (voids(purge, field, one)) edits.delete(field)
  // Racing edits can overfill it. Everyone then drops the same fields, whatever the order in which they came.
  if (edits.size > MAX_PROPS) for (const field of propFields(edits).sort().slice(MAX_PROPS)) edits.delete(field)
  return isChanged
}

export function excessOf(edits: Edits, { props = {} }: Blueprint, edit: Changing): number {
  const { purge } = edit
  const held = propFields(edits).filter(field => !purge || !voids(purge, field, edits.get(field)!))
  const names = new Set([...Object.keys(props).map(name => `.${name}`), ...held])
  const added = fieldsOf(edit).filter(field => field.startsWith('.') && !names.has(field))
  return added.length === 0 ? 0 : Math.max(0, names.size + added.length - MAX_PROPS)
}

export function purgeFor(
  edits: Edits,
  blueprint: Blueprint,
  edit: Changing,
  isDriven: (name: string) => boolean
): Purge | undefined {
  const needed = excessOf(edits, blueprint, edit)
  if (needed === 0) return undefined
  const { props = {} } = blueprint
  const written = fieldsOf(edit)
  const clockOf = (field: string): number => edits.get(field)!.clock
  const isSpare = (field: string): boolean => {
    const name = field.slice(1)
    // Without its deletion, the definition's value or a behaviour's would be back.
    const isNeeded = Object.hasOwn(props, name) || isDriven(name) || written.includes(field)
    return !isNeeded && !Object.hasOwn(edits.get(field)!.changes.props ?? {}, name)
  }
  const clocks = propFields(edits).filter(isSpare).map(clockOf)
  if (clocks.length < needed) return undefined
  // The later half stays if there is room, so that edits which race with the purge are above its clock.
  const last = clocks.sort((a, b) => a - b)[Math.max(needed, Math.ceil(clocks.length / 2)) - 1]
  const clock = Math.max(edits.get(PURGE)?.purge?.clock ?? 0, last)
  const spared = propFields(edits).filter(field => !isSpare(field) && clockOf(field) <= clock)
  return { clock, spared: spared.map(hashOfText) }
}

const digests = new WeakMap<Edit, number>()

/** Tells apart two edits that one peer has signed under one clock. */
export function digestOf(edit: Edit): number {
  const { zone, changes, deleted, purge, isRepeat } = edit
  return ensure(digests, edit, () =>
    hashOfText(JSON.stringify([zone, changes, deleted, ...(purge || isRepeat ? [purge, isRepeat] : [])]))
  )
}

export function hashOfText(text: string): number {
  let hash = 0
  for (let i = 0; i < text.length; i++) hash = mix(hash + text.charCodeAt(i))
  return hash
}

function compare(a: Edit, b: Edit): number {
  return (
    a.clock - b.clock ||
    Number(!!a.isRepeat) - Number(!!b.isRepeat) ||
    a.incarnation - b.incarnation ||
    digestOf(a) - digestOf(b)
  )
}

function propFields(edits: Edits): string[] {
  return [...edits.keys()].filter(field => field.startsWith('.'))
}

function voids({ clock, spared }: Purge, field: string, edit: Edit): boolean {
  return edit.clock <= clock && field.startsWith('.') && !spared.includes(hashOfText(field))
}
