// Who may sign which record of an object.
import { typeMistake } from '../model/blueprint.js'
import { forbidden, Refusal } from '../model/refusal.js'
import type { State, Update } from '../wire/records.js'
import type { ObjectState } from './object-state.js'

export const LOOKS = ['position', 'rotation', 'scale', 'shape', 'size'] as const

const UNCLAIMED: Pick<State, 'place' | 'memory'> = { place: undefined, memory: {} }

export function objectionTo(object: ObjectState, record: Update): Refusal | undefined {
  const { blueprint, isFixture } = object
  if (record.kind === 'title') {
    const isSound =
      object.leads && !isFixture && object.isLasting && object.ownership.fits(record, blueprint.shared ?? false)
    return isSound
      ? typeMistake(blueprint, Object.entries(record.props))
      : forbidden("A title does not follow from the object's.")
  }
  // A giver could hold back a removal that it has listed, and play it later.
  const mayBeKept = record.kind !== 'removal' || object.isOwnedWithParent
  const signer = record.person !== object.owner && mayBeKept && object.keeps(record) ? object.owner : record.person
  const isOwner = signer === object.owner
  if (record.kind === 'removal') {
    if (!isOwner || (record.proof?.kind === 'rangeTombstone' && !object.isCreatorsAlone))
      return forbidden('Only its owner may remove an object.')
    return isFixture ? forbidden('Scenery that is not shared cannot be removed.') : undefined
  }
  if (record.kind === 'state') {
    // Revised scenery ignores what it no longer hands to behaviours, so that they keep the rest of their state.
    const { place, memory } = object.definition.revised ? UNCLAIMED : record
    const props = Object.entries(memory.props ?? {}).map(([name, [, value]]) => [name, value] as const)
    const isWithinRights =
      (!place || object.mayMove(signer)) &&
      (record.mode !== 'pinned' || isOwner) &&
      (record.mode !== 'held' || record.authority !== record.incarnation || object.mayEdit(signer)) &&
      (!record.isExpired || object.isTied) &&
      props.every(([name]) => object.isDriven(name))
    return isWithinRights
      ? typeMistake(blueprint, props)
      : forbidden('A running state holds what the definition does not hand to it.')
  }
  if (!object.mayEdit(signer)) return forbidden('Only its owner may change an object that is not shared.')
  if (isFixture && LOOKS.some(field => field in record.changes))
    return forbidden('Scenery that is not shared keeps its place and shape; only its properties can change.')
  if (blueprint.body && record.changes.shape === 'none') return new Refusal('bad-option', 'A body needs a shape.')
  const deleted = record.deleted.map(name => [name, undefined] as const)
  return typeMistake(blueprint, [...Object.entries(record.changes.props ?? {}), ...deleted])
}
