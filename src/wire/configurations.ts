// A charter names a keeper set and its range. A seal is a majority's word on which charters follow it.
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { equalBytes, Malformed } from '../../overlay/index.js'
import { KEEPERS } from '../model/limits.js'
import { ID_BYTES, idFrom, PERSON } from './ids.js'
import * as s from './schema.js'
import { SIGNATURE_BYTES } from './signed.js'
import type { Signatures } from '../keepers/raft/types.js'
import { RING, type Range } from './ring.js'

/** Seals that a set remembers at least, and so the changes of membership that a read or an offer can outlast. */
export const MAX_SEALS = 24
/** A smaller set may be down to one disk, so whoever saves with it keeps a copy. */
export const SAFE_MEMBERS = 3
const NO_PARENT = '0'.repeat(2 * ID_BYTES)
const MAX_INTERNED = 4096
/** As far as a charter's range, which with its era and number tells it from the others. */
const HEAD_BYTES = 24

/** A peer's id, `#`, and a number drawn when its disk was new: a peer that has lost its disk is another member. */
export type Member = string

export interface Terms extends Range {
  /** Drawn for a first charter, and inherited by all its successors. The ledger has one for each epoch. */
  readonly era: number
  /** How often the archive's range has been seated anew. The ledger's never is. */
  readonly reseats: number
  /** The charter that it follows, so that no other can claim to have led to it. */
  readonly parent: string
  /** Rises with each succession. */
  readonly number: number
  readonly splits: number
  /** The first leads until it fails. */
  readonly members: readonly Member[]
}

export interface Charter extends Terms {
  readonly id: string
  readonly bytes: Uint8Array
}

/** Checks the signature of a person, named by id, on a statement. */
export type Verifier = (person: string, statement: Uint8Array, signature: Uint8Array) => boolean

export const member = s.text(80, new RegExp(`^${PERSON}(\\.\\d{1,10})?#[0-9a-z]{1,7}$`))
export const { id } = s
export const signature = s.fixed(SIGNATURE_BYTES)

const terms = s.struct({
  era: s.u48,
  reseats: s.count,
  number: s.count,
  splits: s.count,
  low: s.u48,
  high: s.u48,
  parent: id,
  members: s.list(member, KEEPERS)
})

/** The same few charters stand in every vote. */
const interned = new Map<number, Charter>()

function readCharter(input: Uint8Array): Charter {
  let head = 0
  for (let i = 0; i < HEAD_BYTES && i < input.length; i++) head = (31 * head + input[i]) & 0x3fffffff
  const known = interned.get(head)
  if (known && equalBytes(known.bytes, input)) return known
  const bytes = input.slice()
  const read = s.decode(terms, bytes)
  const { low, high, members } = read
  if (low >= high || high > RING || members.length === 0 || new Set(members).size < members.length)
    throw new Malformed('an impossible charter')
  const result = { ...read, id: idFrom(bytes), bytes }
  if (interned.size >= MAX_INTERNED) interned.clear()
  interned.set(head, result)
  return result
}

export function charterOf(given: Terms): Charter {
  return readCharter(s.encode(terms, given))
}

export const charter = s.mapped(s.bytes(512), readCharter, ({ bytes }) => bytes)
/** Each with its signer's place among the members. */
export const signatures = s.list(s.struct({ index: s.count, signature }), KEEPERS)
export const seal = s.struct({ charter, term: s.count, successors: s.list(id, 2), signatures })
export const seals = s.list(seal, 16 * MAX_SEALS)

export type Seal = s.Of<typeof seal>

/** Every letter is looked up by its peer, and a string that is used again keeps its hash. */
const peers = new Map<Member, string>()

export function peerOf(one: Member): string {
  let peer = peers.get(one)
  if (peer === undefined) {
    if (peers.size >= MAX_INTERNED) peers.clear()
    peers.set(one, (peer = one.split('#')[0]))
  }
  return peer
}

export function personIn(peerOrMember: string): string {
  return peerOrMember.slice(0, 52)
}

/** All that is signed besides sheets is text, so it never begins as a sheet does. */
export function statement(...words: ReadonlyArray<string | number | boolean>): Uint8Array {
  return utf8ToBytes(words.join(' '))
}

/** Visitors can have the founder sign for the archive, and that must prove nothing of the ledger. */
export function sealStatement(
  { id }: Charter,
  term: number,
  successors: readonly string[],
  isLedger = true
): Uint8Array {
  return statement(isLedger ? 'seal' : 'archive seal', id, term, ...successors)
}

/** None, for a set that dissolves; else one or two that cover exactly its range. */
export function areSuccessors(charter: Charter, successors: readonly Charter[]): boolean {
  return successors.every(
    ({ era, reseats, parent, number, low, high }, index) =>
      parent === charter.id &&
      era === charter.era &&
      reseats === charter.reseats &&
      number === charter.number + 1 &&
      low === (successors[index - 1]?.high ?? charter.low) &&
      high === (successors[index + 1]?.low ?? charter.high)
  )
}

/** The first of an era, with one member. */
export function firstCharter(era: number, founder: Member, terms: Partial<Terms> = {}): Charter {
  const whole = { reseats: 0, splits: 0, low: 0, high: RING }
  return charterOf({ ...whole, ...terms, era, number: 0, parent: NO_PARENT, members: [founder] })
}

export function drawEra(random: () => number): number {
  return Math.floor(random() * 2 ** 24) * 2 ** 24 + Math.floor(random() * 2 ** 24)
}

export function isByMajority(verify: Verifier, { members }: Charter, said: Uint8Array, given: Signatures): boolean {
  return (
    2 * given.length > members.length &&
    new Set(given.map(({ index }) => index)).size === given.length &&
    given.every(({ index, signature }) => index < members.length && verify(personIn(members[index]), said, signature))
  )
}

export function isSealed(verify: Verifier, { charter, term, successors, signatures }: Seal, isLedger = true): boolean {
  return isByMajority(verify, charter, sealStatement(charter, term, successors, isLedger), signatures)
}

/** The seals that lead from one charter to another, oldest first; undefined if these do not. They are not verified. */
export function pathBetween(from: string, to: string, among: readonly Seal[]): Seal[] | undefined {
  const path: Seal[] = []
  for (let at = to; at !== from; at = path[0].charter.id) {
    const step = among.find(({ successors }) => successors.includes(at))
    if (!step || path.length >= MAX_SEALS) return undefined
    path.unshift(step)
  }
  return path
}
