// Saved values as items: the later of two for one key stands.
import { mix } from '../../../overlay/index.js'
import { MAX_SAVED_KEYS } from '../../model/limits.js'
import type { Proof } from '../../wire/records.js'
import { pointRange, startOf } from '../../wire/ring.js'
import { isLater, savedKey } from '../../wire/saved-values.js'
import type { Item, Items } from './items.js'

export function savedBy(items: Items, person: string): Item[] {
  return items.within(pointRange(startOf(person))).filter(({ key }) => key.startsWith(savedKey(person, '')))
}

/** Returns what is then stored, unless the proof is no value for that key. */
export function storeSaved(items: Items, key: string, proof: Proof): Item | undefined {
  if (proof.kind !== 'saved' || proof.key !== key) return undefined
  const former = items.get(key)
  if (former ? !isLater(proof, items.proofsAs('saved', key)[0]) : savedBy(items, proof.by).length >= MAX_SAVED_KEYS)
    return former
  return items.replace(key, mix((proof.fingerprint | 0) + (proof.stamp | 0)), proof)
}
