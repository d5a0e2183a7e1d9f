// An avatar's looks come from its outfit. What that leaves out is derived from its id, so that everyone sees the same.
import type { Avatar } from '../../src/browser.js'
import { hashOf } from './hash.js'

const MAX_REMEMBERED = 4096

export interface Looks {
  /** Degrees round the colour wheel. */
  hue: number
  board: number
  /** Any whole number; it picks among the hats. */
  hat: number
  /** An asset's id, or empty. */
  model: string
}

const remembered = new Map<string, Looks & { outfit: string }>()

/** A peer's id is its person's id, then a dot and a slot that tells that person's tabs apart. */
export function personOf(id: string): string {
  return id.split('.')[0]
}

export function isAssetId(value: unknown): value is string {
  return typeof value === 'string' && /^b[a-z2-7]{50,70}$/.test(value)
}

function readOutfit(id: string, outfit: string): Looks {
  const [fields, hash] = [new URLSearchParams(outfit), hashOf(personOf(id))]
  const whole = (name: string, otherwise: number): number =>
    /^\d{1,5}$/.test(fields.get(name) ?? '') ? Number(fields.get(name)) : otherwise
  const model = fields.get('model')
  return {
    hue: whole('hue', hash & 0x3ff) % 360,
    board: whole('board', (hash >>> 10) & 0x3ff) % 360,
    hat: whole('hat', hash >>> 20),
    model: isAssetId(model) ? model : ''
  }
}

/** Cached: returns the same object until the outfit changes. */
export function looksOf({ id, outfit }: Pick<Avatar, 'id' | 'outfit'>): Looks {
  let looks = remembered.get(id)
  if (looks?.outfit !== outfit) {
    if (remembered.size === MAX_REMEMBERED) remembered.clear()
    remembered.set(id, (looks = { ...readOutfit(id, outfit), outfit }))
  }
  return looks
}

/** Those that the avatar was last seen in. */
export function lastLooksOf(id: string): Looks {
  return remembered.get(id) ?? looksOf({ id, outfit: '' })
}
