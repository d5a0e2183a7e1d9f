// Where keepers are named, a shard proves that it descends from the founder, whose signature needs no proof.
import * as c from './configurations.js'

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
export function isFounders({ members }: c.Configuration, founder: string): boolean {
  return members.length === 1 && c.personIn(members[0]) === founder
}

export function isSignedByFounder({ members }: c.Configuration, signatures: c.Signatures, founder: string): boolean {
  return signatures.some(({ index }) => c.personIn(members[index] ?? '') === founder)
}

/**
 * The reconfigurations that lead to a configuration from the last one that the founder signed, oldest first; undefined if these do not.
 * Without `verify` their signatures are taken as good.
 */
export function descentOf(
  config: c.Configuration,
  reconfigurations: readonly c.Reconfiguration[],
  founder: string,
  verify?: c.Verifier
): c.Reconfiguration[] | undefined {
  const chain: c.Reconfiguration[] = []
  for (let at = config; ; at = chain[0].config) {
    const step = reconfigurations.find(one => one.config.id === at.parent && one.successors.includes(at.id))
    if (!step) return undefined
    chain.unshift(step)
    if (isSignedByFounder(step.config, step.signatures, founder))
      return !verify || chain.every(one => c.isCertified(verify, one)) ? chain : undefined
  }
}
