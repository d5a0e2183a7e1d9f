// The kinds under which a protocol's bytes are counted: two that its station adds, and then its types of message.
import { InputError } from '../kernel/errors.js'
import { MAX_TYPE } from './encoding.js'
import type { Protocol } from './protocol.js'

export const [FRAMING, PEER_RECORDS, FIRST_TYPE] = [0, 1, 2]
const TYPES = MAX_TYPE + 1

export function kindsOf({ kinds = [] }: Protocol): string[] {
  const isName = (name: unknown): boolean => typeof name === 'string' && /^[A-Za-z]\w{0,39}$/.test(name)
  if (!Array.isArray(kinds) || kinds.length > TYPES || !kinds.every(isName))
    throw new InputError(`a protocol's kinds are a list of up to ${TYPES} names, each of up to 40 letters or digits`)
  return ['framing', 'peerRecords', ...Array.from({ length: TYPES }, (_, type) => kinds[type] ?? `type${type}`)]
}
