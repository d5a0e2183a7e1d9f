// A deleted property leaves its edit behind, to beat older ones. When those fill an object, a purge stands in for them.
import { mix } from '../../../overlay/index.js'
import type { Edit, Purge } from '../records/records.js'

/** The latest deletions stay if there is room, so that edits which race with a purge are above its clock. */
const KEPT_SHARE = 0.5

export function hashOfText(text: string): number {
  let hash = 0
  for (let i = 0; i < text.length; i++) hash = mix(hash + text.charCodeAt(i))
  return hash
}

export function voids({ clock, spared }: Purge, field: string, edit: Edit): boolean {
  return edit.clock <= clock && field.startsWith('.') && !spared.includes(hashOfText(field))
}

/** One that frees at least `needed` of the fields, if so many are deleted. */
export function purgeOf(
  fields: ReadonlyArray<{ field: string; edit: Edit; isDeleted: boolean }>,
  needed: number,
  former: Purge | undefined
): Purge | undefined {
  const clocks = fields.flatMap(({ edit, isDeleted }) => (isDeleted ? edit.clock : [])).sort((a, b) => a - b)
  if (clocks.length < needed) return undefined
  const clock = Math.max(former?.clock ?? 0, clocks[Math.max(needed, Math.ceil((1 - KEPT_SHARE) * clocks.length)) - 1])
  const spared = fields.filter(({ edit, isDeleted }) => !isDeleted && edit.clock <= clock)
  return { clock, spared: spared.map(({ field }) => hashOfText(field)) }
}
