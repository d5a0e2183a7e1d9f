// Checks what applications pass to a transaction, and puts it as the ledger's keys do.
import { checkedJson, isMap } from '../../model/json.js'
import { MAX_GUESTS, MAX_KEY_LENGTH } from '../../model/limits.js'
import type { Goods, NameTarget } from '../../model/objects.js'
import { Refusal } from '../../model/refusal.js'
import { isId, PERSON } from '../../wire/ids.js'
import { COUNTER, MAX_PATH_PARTS, PATH, targetSchema } from '../../wire/ledger-values.js'
import { MAX_AMOUNT, MAX_GOODS } from '../../wire/offers.js'

const PEER = new RegExp(`^(${PERSON})(\\.\\d+)?$`)
export const WORD_RULE = `1 to ${MAX_KEY_LENGTH} letters, digits or any of "_.~-"`

export function shown(value: unknown): string {
  return typeof value === 'string' ? JSON.stringify(value.slice(0, 80)) : `a value of the type ${typeof value}`
}

export function checkedPerson(given: unknown): string {
  const match = typeof given === 'string' ? PEER.exec(given) : null
  if (match) return match[1]
  throw new Refusal('bad-option', `A person must be named by a person's or a peer's id, not by ${shown(given)}.`)
}

export function checkedGuests(given: unknown): string[] {
  if (Array.isArray(given) && given.length <= MAX_GUESTS) return [...new Set(given.map(checkedPerson))]
  throw new Refusal('bad-option', `The guests must be a list of at most ${MAX_GUESTS} persons.`)
}

/** With its issuer in front. */
export function checkedCounter(given: unknown, founder: string): string {
  const name = typeof given === 'string' && given.length < 400 ? given.normalize() : ''
  const counter = name.includes('/') ? name.replace(/\.\d+\//, '/') : `${founder}/${name}`
  if (COUNTER.test(counter)) return counter
  throw new Refusal('bad-option', `A counter is NAME or PERSON/NAME, with a name of ${WORD_RULE}; not ${shown(given)}.`)
}

export function checkedAmount(given: unknown): number {
  if (typeof given === 'number' && Number.isInteger(given) && given >= 0 && given <= MAX_AMOUNT) return given
  throw new Refusal('bad-option', `An amount must be a whole number from 0 to ${MAX_AMOUNT}.`)
}

/** Letter case and a last slash make no difference. */
export function checkedPath(given: unknown): string {
  const path =
    typeof given === 'string' && given.length < 4000 ? given.normalize().toLowerCase().replace(/\/$/, '') : ''
  if (PATH.test(path)) return path
  const rule = `1 to ${MAX_PATH_PARTS} parts of ${WORD_RULE}, each after a slash`
  throw new Refusal('bad-option', `A name such as /campus/library has ${rule}; not ${shown(given)}.`)
}

export function checkedTarget(given: unknown): NameTarget {
  const json = checkedJson('The target', given)
  const { data } = targetSchema.safeParse(
    isMap(json) && 'home' in json ? { ...json, home: checkedPerson(json.home) } : json
  )
  if (data) return data
  throw new Refusal('bad-option', 'A name leads to {object: ID}, {position: [x, y, z]} or {home: PERSON}.')
}

export function checkedGoods(given: unknown = {}, founder: string): Required<Goods> {
  const json = checkedJson('A side of the offer', given)
  const { objects = [], counters = {}, ...rest } = isMap(json) ? json : { other: true }
  const isSound = Array.isArray(objects) && objects.every(id => typeof id === 'string' && isId(id)) && isMap(counters)
  if (!isSound || Object.keys(rest).length > 0)
    throw new Refusal('bad-option', 'Each side of an offer is {objects: [ID, …], counters: {NAME: AMOUNT, …}}.')
  const amounts = Object.entries(counters).map(
    ([name, amount]) => [checkedCounter(name, founder), checkedAmount(amount)] as const
  )
  if (Math.max(objects.length, amounts.length) > MAX_GOODS)
    throw new Refusal('too-large', `Each side of an offer has at most ${MAX_GOODS} objects and ${MAX_GOODS} counters.`)
  return { objects: [...new Set(objects as string[])], counters: Object.fromEntries(amounts) }
}
