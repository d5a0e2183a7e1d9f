// Where keepers are named, a group proves that it descends from the founder, whose signature needs no proof.
import { isSealed, personIn, type Charter, type Seal, type Verifier } from './configurations.js'
import type { Signatures } from '../keepers/raft/types.js'

/** Changes of voters in a row that the founder has not signed. Each adds about 500 bytes to every certificate. */
export const MAX_DESCENT = 64

/** Whose word a certificate must rest on. */
export interface Provenance {
  readonly founder: string
  /** Every vote must prove its descent. */
  readonly needsDescent: boolean
  /** The world has certificates of format 1, whose votes signed a transaction's id and not its hash. */
  readonly hasShortVotes: boolean
}

/** The founder is its one member, so nobody else can sign for it. */
export function isFounders({ members }: Charter, founder: string): boolean {
  return members.length === 1 && personIn(members[0]) === founder
}

export function isSignedByFounder({ members }: Charter, signatures: Signatures, founder: string): boolean {
  return signatures.some(({ index }) => personIn(members[index] ?? '') === founder)
}

/**
 * The seals that lead to a charter from the last one that the founder signed, oldest first; undefined if these do not.
 * Without `verify` their signatures are taken as good.
 */
export function descentOf(
  charter: Charter,
  seals: readonly Seal[],
  founder: string,
  verify?: Verifier
): Seal[] | undefined {
  const chain: Seal[] = []
  for (let at = charter; ; at = chain[0].charter) {
    const step = seals.find(seal => seal.charter.id === at.parent && seal.successors.includes(at.id))
    if (!step) return undefined
    chain.unshift(step)
    if (isSignedByFounder(step.charter, step.signatures, founder))
      return !verify || chain.every(seal => isSealed(verify, seal)) ? chain : undefined
  }
}
