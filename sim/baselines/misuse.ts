// What a protocol may not hand to its host. The error names the line that did.
import { inspect } from 'node:util'
import { InputError } from '../kernel/errors.js'
import { MAX_TYPE } from './encoding.js'
import type { Message, State } from './protocol.js'

const MAX_PAYLOAD_BYTES = 2 ** 20
/** Centimetres then fit 32 bits. */
const MAX_METRES = 2e7
const FIELDS = new Set(['type', 'states', 'peers', 'numbers', 'payloadBytes'])
const NONE: readonly never[] = []

export const shown = (value: unknown): string =>
  inspect(value, { depth: 0, breakLength: Infinity, compact: true, maxArrayLength: 4, maxStringLength: 40 })

/** For a method of the host to throw, or what it calls. */
export function misuse(problem: string): InputError {
  const frames = new Error().stack!.split('\n')
  const host = frames.findIndex(frame => /^\s*at Station\w*\./.test(frame))
  const place = /([^/\\( ]+:\d+):\d+\)?$/.exec(frames[host + 1])?.[1]
  return new InputError(place === undefined ? problem : `${place}: ${problem}`)
}

function misfit(field: string, rule: string, value: unknown): InputError {
  return misuse(`a message's ${field} must be ${rule}, not ${shown(value)}`)
}

const isWhole = (value: number, least: number, most: number): boolean =>
  Number.isInteger(value) && value >= least && value <= most

const isWithin = (value: unknown, most: number): boolean => typeof value === 'number' && Math.abs(value) <= most

/** A copy, since the sender may change its message before the frame is written. The run has had so many `addresses`. */
export function checkedCopy(message: Message, addresses: number): Required<Message> {
  if (typeof message !== 'object' || message === null) throw misuse(`a message is an object, not ${shown(message)}`)
  for (const field in message)
    if (!FIELDS.has(field)) throw misuse(`a message has no field ${shown(field)}, only ${[...FIELDS].join(', ')}`)
  const { type, payloadBytes = 0 } = message
  if (!isWhole(type, 0, MAX_TYPE)) throw misfit('type', `a whole number from 0 to ${MAX_TYPE}`, type)
  if (!isWhole(payloadBytes, 0, MAX_PAYLOAD_BYTES))
    throw misfit('payloadBytes', `a whole number from 0 to ${MAX_PAYLOAD_BYTES}`, payloadBytes)
  const states = copyOf('states', message.states, addresses, checkedState)
  const peers = copyOf('peers', message.peers, addresses, checkedPeer)
  return { type, states, peers, numbers: copyOf('numbers', message.numbers, addresses, checkedNumber), payloadBytes }
}

function copyOf<T>(
  field: string,
  list: readonly T[] | undefined,
  addresses: number,
  checked: (item: T, rank: number, addresses: number) => T
): readonly T[] {
  if (list === undefined) return NONE
  if (!Array.isArray(list) && !ArrayBuffer.isView(list)) throw misfit(field, 'an array', list)
  const copy: T[] = []
  for (let rank = 0; rank < list.length; rank++) copy.push(checked(list[rank], rank, addresses))
  return copy
}

function checkedNumber(number: number, rank: number): number {
  if (isWhole(number, -(2 ** 31), 2 ** 32 - 1)) return number
  throw misfit(`numbers[${rank}]`, 'a whole number of 32 bits', number)
}

function checkedPeer(peer: number, rank: number, addresses: number): number {
  if (isWhole(peer, 0, addresses - 1)) return peer
  throw misfit(`peers[${rank}]`, "someone's address", peer)
}

function checkedState(state: State, rank: number, addresses: number): State {
  if (typeof state !== 'object' || state === null) throw misfit(`states[${rank}]`, 'a state', state)
  const { id, at, x, z, vx, vz } = state
  if (!isWhole(id, 0, addresses - 1)) throw misfit(`states[${rank}].id`, "someone's address", id)
  if (!isWithin(at, 2 ** 31 - 1)) throw misfit(`states[${rank}].at`, 'milliseconds that fit 32 bits', at)
  if (isWithin(x, MAX_METRES) && isWithin(z, MAX_METRES) && isWithin(vx, MAX_METRES) && isWithin(vz, MAX_METRES))
    return { id, at: Math.round(at), x, z, vx, vz }
  const field = (['x', 'z', 'vx', 'vz'] as const).find(name => !isWithin(state[name], MAX_METRES))!
  throw misfit(`states[${rank}].${field}`, `a number within ±${MAX_METRES}`, state[field])
}
