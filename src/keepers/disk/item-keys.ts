// The kinds of item, by their keys.
import { isBlockKey } from '../../wire/blocks.js'
import { TOMBSTONES } from './object-keys.js'

export function isObjectKey(key: string): boolean {
  return key.startsWith('o/')
}

export function isTombstoneKey(key: string): boolean {
  return key.startsWith(TOMBSTONES)
}

export function isSavedKey(key: string): boolean {
  return key.startsWith('saved/')
}

/** Of the ledger. */
export function isRecordKey(key: string): boolean {
  return !isObjectKey(key) && !isBlockKey(key) && !isSavedKey(key) && !isTombstoneKey(key)
}
