// A configuration names a shard and its range. A reconfiguration is a majority's word on which configurations follow it.
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { equalBytes, Malformed } from '../../overlay/index.js'
import { BoundedMap } from '../model/bounded-map.js'
import { KEEPERS } from '../model/limits.js'
import { ID_BYTES, idFrom, PERSON } from './ids.js'
import { RING, type Range } from './ring.js'
import * as s from './schema.js'
import { SIGNATURE_BYTES } from './signed.js'

/** Reconfigurations that a shard remembers at least, and so the changes of membership that a read or an offer can outlast. */
export const MAX_RECONFIGURATIONS = 24
/** A smaller shard may be down to one disk, so whoever saves with it keeps a copy. */
export const SAFE_MEMBERS = 3
/** A vote or a reconfiguration takes at most about this. */
export const SIGNED_BYTES = 800
const NO_PARENT = '0'.repeat(2 * ID_BYTES)
const MAX_INTERNED = 4096
/** A configuration's first bytes hold its era, number and range, which tell it from the others. */
const HEAD_BYTES = 24

/** A peer's id, `#`, and a number drawn when its disk was new: a peer that has lost its disk is another member. */
export type Member = string

export interface Terms extends Range {
  /** Drawn for a first configuration, and inherited by all its successors. The ledger has one for each epoch. */
  readonly era: number
  /** How often the archive's range has been repaired. The ledger's never is. */
  readonly repairs: number
  /** The configuration that it follows, so that no other can claim to have led to it. */
  readonly parent: string
  /** Rises with each succession. */
  readonly number: number
  readonly splits: number
  /** The first leads until it fails. */
  readonly members: readonly Member[]
}

export interface Configuration extends Terms {
  readonly id: string
  readonly bytes: Uint8Array
}

/** Checks the signature of a person, named by id, on a statement. */
export type Verifier = (person: string, statement: Uint8Array, signature: Uint8Array) => boolean

export const member = s.text(80, new RegExp(`^${PERSON}(\\.\\d{1,10})?#[0-9a-z]{1,7}$`))
export const signature = s.fixed(SIGNATURE_BYTES)

const terms = s.struct({
  era: s.u48,
  repairs: s.count,
  number: s.count,
  splits: s.count,
  low: s.u48,
  high: s.u48,
  parent: s.id,
  members: s.list(member, KEEPERS)
})

/** The same few configurations stand in every vote. */
const interned = new BoundedMap<number, Configuration>(MAX_INTERNED)

function readConfig(input: Uint8Array): Configuration {
  let head = 0
  for (let i = 0; i < HEAD_BYTES && i < input.length; i++) head = (31 * head + input[i]) & 0x3fffffff
  const known = interned.get(head)
  if (known && equalBytes(known.bytes, input)) return known
  const bytes = input.slice()
  const read = s.decode(terms, bytes)
  const { low, high, members } = read
  if (low >= high || high > RING || members.length === 0 || new Set(members).size < members.length)
    throw new Malformed('an impossible configuration')
  const result = { ...read, id: idFrom(bytes), bytes }
  interned.set(head, result)
  return result
}

export function configOf(given: Terms): Configuration {
  return readConfig(s.encode(terms, given))
}

export const config = s.mapped(s.bytes(512), readConfig, ({ bytes }) => bytes)
/** Each with its signer's place among the members. */
export const signatures = s.list(s.struct({ index: s.count, signature }), KEEPERS)
export type Signatures = s.Of<typeof signatures>
export const reconfiguration = s.struct({ config, term: s.count, successors: s.list(s.id, 2), signatures })
export const reconfigurations = s.list(reconfiguration, 16 * MAX_RECONFIGURATIONS)

export type Reconfiguration = s.Of<typeof reconfiguration>

/** Every envelope is looked up by its peer, and a string that is used again keeps its hash. */
const peers = new BoundedMap<Member, string>(MAX_INTERNED)

export function peerOf(one: Member): string {
  return peers.ensure(one, () => one.split('#')[0])
}

export function personIn(peerOrMember: string): string {
  return peerOrMember.slice(0, 52)
}

/** All that is signed besides proofs is text, so it never begins as a proof does. */
export function statement(...words: ReadonlyArray<string | number | boolean>): Uint8Array {
  return utf8ToBytes(words.join(' '))
}

/** The archive's has another prefix: visitors can have the founder sign one, and that must prove nothing of the ledger. */
export function reconfigurationStatement(
  { id }: Configuration,
  term: number,
  successors: readonly string[],
  isLedger = true
): Uint8Array {
  return statement(isLedger ? 'seal' : 'archive seal', id, term, ...successors)
}

/** None, for a shard that dissolves; else one or two that cover exactly its range. */
export function areSuccessors(config: Configuration, successors: readonly Configuration[]): boolean {
  return successors.every(
    ({ era, repairs, parent, number, low, high }, index) =>
      parent === config.id &&
      era === config.era &&
      repairs === config.repairs &&
      number === config.number + 1 &&
      low === (successors[index - 1]?.high ?? config.low) &&
      high === (successors[index + 1]?.low ?? config.high)
  )
}

/** The first of an era, with one member. */
export function firstConfig(era: number, founder: Member, terms: Partial<Terms> = {}): Configuration {
  const whole = { repairs: 0, splits: 0, low: 0, high: RING }
  return configOf({ ...whole, ...terms, era, number: 0, parent: NO_PARENT, members: [founder] })
}

export function drawEra(random: () => number): number {
  return Math.floor(random() * 2 ** 24) * 2 ** 24 + Math.floor(random() * 2 ** 24)
}

export function isByMajority(
  verify: Verifier,
  { members }: Configuration,
  said: Uint8Array,
  given: Signatures
): boolean {
  return (
    2 * given.length > members.length &&
    new Set(given.map(({ index }) => index)).size === given.length &&
    given.every(({ index, signature }) => index < members.length && verify(personIn(members[index]), said, signature))
  )
}

export function isCertified(
  verify: Verifier,
  { config, term, successors, signatures }: Reconfiguration,
  isLedger = true
): boolean {
  return isByMajority(verify, config, reconfigurationStatement(config, term, successors, isLedger), signatures)
}

/** The reconfigurations that lead from one configuration to another, oldest first; undefined if these do not. They are not verified. */
export function pathBetween(
  from: string,
  to: string,
  among: readonly Reconfiguration[]
): Reconfiguration[] | undefined {
  const path: Reconfiguration[] = []
  for (let at = to; at !== from; at = path[0].config.id) {
    const step = among.find(({ successors }) => successors.includes(at))
    if (!step || path.length >= MAX_RECONFIGURATIONS) return undefined
    path.unshift(step)
  }
  return path
}
