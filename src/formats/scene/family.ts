// Parents and children.
import { MAX_DEPTH } from '../../model/limits.js'
import { lookUp, type Draft, type Drafts } from './drafts.js'
import { quoted, ring, type Mistakes } from './mistakes.js'
import { field, placeAt } from './tree.js'

/** Follows each `parent`, and cuts every line of parents that is circular or too long. */
export function parentsFirst(drafts: Drafts, mistakes: Mistakes): Draft[] {
  for (const draft of drafts.values()) {
    const written = field(draft.tree, 'parent')
    if (!written) continue
    if (!draft.parent) draft.parent = lookUp(drafts, written, mistakes)
    else mistakes.add(written.place, 'An object in "children" has its parent already. Remove "parent", or move it out.')
  }
  const depths = new Map<Draft, number>()
  for (const draft of drafts.values()) {
    const line = new Set<Draft>()
    for (let next: Draft | undefined = draft; next && !depths.has(next); next = next.parent) {
      line.add(next)
      if (next.parent && line.has(next.parent)) {
        const circle = [...line].slice([...line].indexOf(next.parent))
        const { tree } = circle.find(member => member.tree.entries.has('parent')) ?? next
        const names = ring(circle.map(({ name }) => name))
        mistakes.add(placeAt(tree, ['parent']), `Parents go round in a circle: ${names}. Remove one "parent".`)
        next.parent = undefined
      }
    }
    for (const member of [...line].reverse()) {
      const depth = member.parent ? (depths.get(member.parent) ?? 0) + 1 : 0
      if (depth > MAX_DEPTH) {
        mistakes.stop(member.tree.place, `${quoted(member.name)} has over ${MAX_DEPTH} ancestors. Nest it less deeply.`)
      }
      depths.set(member, depth)
    }
  }
  return [...depths.keys()]
}
