// Who may sign which record of an object.
import { checkTypes } from '../model/blueprint.js'
import type { Json } from '../model/objects.js'
import { Refusal } from '../model/refusal.js'
import type { Entry, Layer } from '../world/objects/live-object.js'

export const LOOKS = ['position', 'rotation', 'scale', 'shape', 'size'] as const

export function objectionTo(entry: Entry, record: Layer): Refusal | undefined {
  const forbidden = (message: string): Refusal => new Refusal('forbidden', message)
  const { blueprint, isFixture } = entry
  if (record.kind === 'title') {
    const isSound = entry.leads && !isFixture && entry.isLasting && entry.deeds.fits(record, blueprint.shared ?? false)
    return isSound
      ? typeObjection(entry, Object.entries(record.props))
      : forbidden("A title does not follow from the object's.")
  }
  // A giver could hold back a removal that it has listed, and play it later.
  const mayBeKept = record.kind !== 'removal' || entry.isOwnedWithParent
  const signer = record.person !== entry.owner && mayBeKept && entry.keeps(record) ? entry.owner : record.person
  const isOwner = signer === entry.owner
  if (record.kind === 'removal') {
    if (!isOwner || (record.sheet?.removed && !entry.isCreatorsAlone))
      return forbidden('Only its owner may remove an object.')
    return isFixture ? forbidden('Scenery that is not shared cannot be removed.') : undefined
  }
  if (record.kind === 'state') {
    const { drives = [] } = blueprint
    const props = Object.entries(record.memory.props ?? {}).map(([name, [, value]]) => [name, value] as const)
    const isWithinRights =
      (!record.place || entry.mayMove(signer)) &&
      (record.mode !== 'pinned' || isOwner) &&
      (record.mode !== 'held' || record.authority !== record.tag || entry.mayEdit(signer)) &&
      (!record.isExpired || entry.isTied) &&
      props.every(([name]) => drives.includes(name))
    return isWithinRights
      ? typeObjection(entry, props)
      : forbidden('A running state holds what the definition does not hand to it.')
  }
  if (!entry.mayEdit(signer)) return forbidden('Only its owner may change an object that is not shared.')
  if (isFixture && LOOKS.some(field => field in record.changes))
    return forbidden('Scenery that is not shared keeps its place and shape; only its properties can change.')
  if (blueprint.body && record.changes.shape === 'none') return new Refusal('bad-option', 'A body needs a shape.')
  const deleted = record.deleted.map(name => [name, undefined] as const)
  return typeObjection(entry, [...Object.entries(record.changes.props ?? {}), ...deleted])
}

function typeObjection(
  { blueprint }: Entry,
  props: ReadonlyArray<readonly [string, Json | undefined]>
): Refusal | undefined {
  try {
    checkTypes(blueprint, Object.fromEntries(props))
    return undefined
  } catch (error) {
    return error as Refusal
  }
}
