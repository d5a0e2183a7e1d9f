// The three signed statements that decide who is a member of a private world.
import { concatBytes } from '@noble/hashes/utils.js'
import { Malformed } from '../../overlay/index.js'
import { isSigned, type Person } from '../identity/keys.js'
import { idFrom, keyOfPerson } from '../wire/ids.js'
import * as s from '../wire/schema.js'
import { splitSigned } from '../wire/signed.js'
import { grantShape, idOfGrant, isGenuine, personKey } from './grant.js'

/** Certificates and endorsements together. */
export const MAX_CERTIFICATES = 4096
/** Those that lead from the founder to one member. */
export const MAX_CHAIN = 64
export const MAX_REVOKED_BYTES = 512 << 10
/** A revocation with both of its lists full. */
export const MAX_STATEMENT_BYTES = 100_000

/** A whole roster fits. */
export const statementList = s.list(s.bytes(MAX_STATEMENT_BYTES), 3 * MAX_CERTIFICATES)

const ids = s.list(s.id, MAX_CERTIFICATES)
const body = s.union({
  /** By the grant's key. `transientAt` is the Unix time of a person who has no disk and so never returns; else 0. */
  certificate: { grant: grantShape, person: personKey, transientAt: s.wide },
  /** A member saw the certificate before its grant expired. A time of its holder's own could be backdated. */
  endorsement: { by: personKey, certificate: s.id },
  /**
   * The grants admit nobody but those `staying`. With `ban`, so do all that the banned person gives or endorses, for as
   * long as that very decree stands.
   */
  revocation: {
    by: personKey,
    grants: ids,
    ban: s.optional(s.struct({ person: personKey, sequence: s.wide })),
    staying: ids
  }
})

type Body = s.Of<typeof body>
type Signed<Kind> = Extract<Body, { kind: Kind }> & { id: string; bytes: Uint8Array }
export type Certificate = Signed<'certificate'> & { grantId: string; shortPerson: string }
export type Endorsement = Signed<'endorsement'>
export type Revocation = Signed<'revocation'> & { stays: ReadonlySet<string> }
export type Statement = Certificate | Endorsement | Revocation

/** How a revocation lists a person. */
export const shortIdOf = (person: string): string => idFrom(keyOfPerson(person))

export function ofKind<Kind extends Statement['kind']>(
  kind: Kind,
  statements: Iterable<Statement>
): Array<Extract<Statement, { kind: Kind }>> {
  return [...statements].filter((one): one is Extract<Statement, { kind: Kind }> => one.kind === kind)
}

/** Checks no signature. Throws `Malformed`. */
export function decodeStatement(input: Uint8Array): Statement {
  const bytes = new Uint8Array(input)
  const said = { ...s.decode(body, splitSigned(bytes).signed), id: idFrom(bytes), bytes }
  if (said.kind === 'certificate')
    return { ...said, grantId: idOfGrant(said.grant), shortPerson: shortIdOf(said.person) }
  return said.kind === 'revocation' ? { ...said, stays: new Set(said.staying) } : said
}

export function signStatement(signer: Person, world: Uint8Array, said: Body): Statement {
  const signed = s.encode(body, said)
  return decodeStatement(concatBytes(signed, signer.sign('member', world, signed)))
}

/** Throws `Malformed`. `genuine` has the ids of grants that were checked before, since many certificates share one. */
export function verifyStatement(input: Uint8Array, world: Uint8Array, genuine: Set<string>): Statement {
  const one = decodeStatement(input)
  const { signed, signature } = splitSigned(one.bytes)
  const key = one.kind === 'certificate' ? one.grant.key : keyOfPerson(one.by)
  if (!isSigned(key, signature, 'member', world, signed)) throw new Malformed('a wrong signature')
  if (one.kind !== 'certificate') return one
  if (!genuine.has(one.grantId) && !isGenuine(one.grant, world)) throw new Malformed('a forged grant')
  genuine.add(one.grantId)
  return one
}
