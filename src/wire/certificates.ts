// A proposal is a transaction as its author signed it. With a yes from each of its shards, it is a certificate.
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, concatBytes, hexToBytes } from '@noble/hashes/utils.js'
import { Malformed } from '../../overlay/index.js'
import { MAX_TRANSACTION_BYTES, MAX_TRANSACTION_KEYS } from '../model/limits.js'
import * as c from './configurations.js'
import { descentOf, isFounders, isSignedByFounder, type Provenance } from './descent.js'
import { ID_BYTES } from './ids.js'
import { ledgerKey } from './ledger-values.js'
import { MAX_DEPTH, rootOf } from './merkle.js'
import { MAX_OFFER_BYTES, readOffer, type Offer } from './offers.js'
import type { Certificate } from './records.js'
import { covers, positionOf } from './ring.js'
import * as s from './schema.js'
import { decodeSigned, encodeSigned, splitSigned, type Signing } from './signed.js'

/** The first byte of each. */
export const PROPOSAL = 2
export const CERTIFICATE = 3
/** The longest proposal, with a vote for each of its records and some reconfigurations. */
export const MAX_CERTIFICATE_BYTES = 256_000

export const json = s.text(MAX_TRANSACTION_BYTES)
/** One record that a transaction reads or writes. */
const line = s.struct({
  key: ledgerKey,
  version: s.count,
  before: json,
  /** Missing for a record that is only read. */
  after: s.optional(json),
  /** The configuration that it was read from, and that shard's clock in seconds. */
  anchor: s.id,
  stamp: s.count
})
const body = s.struct({
  by: s.person,
  nonce: s.u48,
  lines: s.list(line, MAX_TRANSACTION_KEYS),
  offer: s.optional(s.bytes(MAX_OFFER_BYTES))
})
const siblings = s.list(s.mapped(s.fixed(32), bytesToHex, hexToBytes), MAX_DEPTH)
/** Its first byte is 0 for a no, 1 for a yes to one transaction, and 2 for a yes to many, which a path follows. */
const verdict: s.Shape<{ isYes: boolean; path: readonly string[] }> = {
  write(writer, { isYes, path }) {
    writer.u8(path.length > 0 ? 2 : Number(isYes))
    if (path.length > 0) siblings.write(writer, path)
  },
  read(reader) {
    const form = reader.varint(2)
    return { isYes: form > 0, path: form === 2 ? siblings.read(reader) : [] }
  }
}
/** A vote but for its configuration. */
export const ballot = s.joined(s.joined(s.struct({ term: s.count }), verdict), s.struct({ signatures: c.signatures }))
export const vote = s.joined(s.struct({ config: c.config }), ballot)
const certified = s.struct({ votes: s.list(vote, MAX_TRANSACTION_KEYS), reconfigurations: c.reconfigurations })
const wrapping = s.bytes(MAX_CERTIFICATE_BYTES)

export type Line = s.Of<typeof line>
export type Vote = s.Of<typeof vote>

export interface Proposal {
  /** The start of its hash. An author could find two that share it, so a yes signs the whole. */
  readonly id: string
  readonly hash: string
  readonly by: string
  readonly lines: ReadonlyArray<Line & { readonly position: number }>
  readonly offer: Offer | undefined
  readonly bytes: Uint8Array
}

export function signProposal(draft: s.Of<typeof body>, host: Signing): Uint8Array {
  return encodeSigned(PROPOSAL, body, draft, host)
}

/** Throws `Malformed`. It checks the signatures, and not the rules. */
export function readProposal(bytes: Uint8Array, verify: c.Verifier): Proposal {
  if (bytes.length > MAX_TRANSACTION_BYTES) throw new Malformed('a transaction that is too long')
  const { by, lines, offer } = decodeSigned(PROPOSAL, body, bytes, verify)
  if (lines.length === 0 || new Set(lines.map(({ key }) => key)).size < lines.length)
    throw new Malformed('no records, or one twice')
  const hash = bytesToHex(sha256(splitSigned(bytes).signed))
  return {
    id: hash.slice(0, 2 * ID_BYTES),
    hash,
    by,
    lines: lines.map(one => ({ ...one, position: positionOf(one.key) })),
    offer: offer && readOffer(offer, verify),
    bytes
  }
}

/** `subject` is the root of transactions' hashes for a yes, and one's id for a no. */
export function voteStatement(subject: string, config: c.Configuration, term: number, isYes: boolean): Uint8Array {
  return c.statement('vote', subject, config.id, term, isYes)
}

/**
 * The lines that the vote decides. A shard speaks for a line only if it descends from the one that the author named. The
 * founder alone also speaks for an epoch that it has ended.
 */
export function linesDecidedBy(
  proposal: Proposal,
  given: Vote,
  reconfigurations: readonly c.Reconfiguration[],
  verify: c.Verifier,
  { founder, hasShortVotes }: Provenance
): Proposal['lines'] {
  const { config, term, isYes, path, signatures } = given
  const descends = (anchor: string): boolean =>
    c.pathBetween(anchor, config.id, reconfigurations)?.every(one => c.isCertified(verify, one)) ?? false
  const subjects = [...(isYes ? [rootOf(proposal.hash, path)] : []), ...(!isYes || hasShortVotes ? [proposal.id] : [])]
  if (!subjects.some(one => c.isByMajority(verify, config, voteStatement(one, config, term, isYes), signatures)))
    return []
  const own = proposal.lines.filter(one => covers(config, one.position))
  if (isFounders(config, founder)) return own
  const proven = [...new Set(own.map(one => one.anchor))].filter(descends)
  return own.filter(one => proven.includes(one.anchor))
}

/** The reconfigurations that show a vote to be of the founder's line; undefined if these do not. */
export function descentOfVote(
  { config, signatures }: Vote,
  reconfigurations: readonly c.Reconfiguration[],
  founder: string,
  verify?: c.Verifier
): c.Reconfiguration[] | undefined {
  return isSignedByFounder(config, signatures, founder) ? [] : descentOf(config, reconfigurations, founder, verify)
}

/** For a certificate that was read without `needsDescent`. */
export function provesDescent({ votes, reconfigurations }: Certificate, founder: string, verify: c.Verifier): boolean {
  return votes.every(one => descentOfVote(one, reconfigurations, founder, verify))
}

/** Of the reconfigurations, those that a certificate with this vote needs. */
export function reconfigurationsFor(
  given: Vote,
  decided: readonly Line[],
  reconfigurations: readonly c.Reconfiguration[],
  founder: string
): c.Reconfiguration[] {
  const paths = decided.flatMap(({ anchor }) => c.pathBetween(anchor, given.config.id, reconfigurations) ?? [])
  return [...new Set([...paths, ...(descentOfVote(given, reconfigurations, founder) ?? [])])]
}

/** The proposal comes last, so that a certificate ends in a signature as a batch does. */
export function certify(
  proposal: Proposal,
  votes: readonly Vote[],
  reconfigurations: readonly c.Reconfiguration[]
): Uint8Array {
  const head = s.encode(wrapping, s.encode(certified, { votes, reconfigurations }))
  return concatBytes(Uint8Array.of(CERTIFICATE), head, proposal.bytes)
}

/** Throws `Malformed`. */
export function readCertificate(
  bytes: Uint8Array,
  proposalOf: (bytes: Uint8Array) => Proposal,
  verify: c.Verifier,
  provenance: Provenance
): Pick<Certificate, 'proposal' | 'votes' | 'reconfigurations'> {
  const { founder, needsDescent } = provenance
  if (bytes.length > MAX_CERTIFICATE_BYTES) throw new Malformed('a certificate that is too long')
  const { value: head, rest } = s.decodeStart(wrapping, bytes.subarray(1))
  const { votes, reconfigurations } = s.decode(certified, head)
  const proposal = proposalOf(rest)
  const decided = votes.map(one =>
    one.isYes ? linesDecidedBy(proposal, one, reconfigurations, verify, provenance) : []
  )
  const agreed = new Set<Line>()
  const addsLines = (lines: readonly Line[]): boolean =>
    agreed.size < lines.reduce((set, one) => set.add(one), agreed).size
  if (!decided.every(addsLines) || agreed.size < proposal.lines.length)
    throw new Malformed('a transaction that its keepers have not certified')
  if (needsDescent && !votes.every(one => descentOfVote(one, reconfigurations, founder, verify)))
    throw new Malformed('a certificate by keepers that nobody has named')
  const needed = votes.flatMap((one, index) => reconfigurationsFor(one, decided[index], reconfigurations, founder))
  if (
    reconfigurations.length > needed.length ||
    reconfigurations.some(({ config }) => !needed.some(step => step.config.id === config.id))
  )
    throw new Malformed('a certificate with a needless reconfiguration')
  return { proposal, votes, reconfigurations }
}
