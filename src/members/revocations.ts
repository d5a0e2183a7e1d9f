// The revocations that are in force, indexed by what they close.
import type { DecreesInForce } from '../model/keeping.js'
import { idOfGrant, type Grant } from './grant.js'
import type { Certificate, Endorsement, Revocation } from './statements.js'

/** What statements are judged by. */
export interface Rules extends Pick<DecreesInForce, 'banned' | 'moderators'> {
  founder: string
  /** The id of the grant that the secret alone stands for, in a world that 0.1 founded. */
  bare: string | undefined
}

export const isOfficial = (person: string, { founder, moderators }: Rules): boolean =>
  person === founder || moderators.has(person)

export class Revocations {
  /** By a grant's id, and by a banned person's. */
  private readonly index = new Map<string, Revocation[]>()

  constructor(
    all: readonly Revocation[],
    private readonly rules: Rules
  ) {
    for (const one of all) {
      const { by, grants, ban } = one
      const stands = ban && isOfficial(by, rules) && rules.banned.get(ban.person) === ban.sequence
      for (const key of stands ? [...grants, ban.person] : grants)
        this.index.set(key, [...(this.index.get(key) ?? []), one])
    }
  }

  /** Anyone may revoke their own grants, but a banned person must not take their guests out with them. */
  of(grant: Grant, grantId = idOfGrant(grant)): Revocation[] {
    const { index, rules } = this
    const giver = grant.given?.giver
    const counts = ({ by }: Revocation): boolean => isOfficial(by, rules) || (by === giver && !rules.banned.has(by))
    return [...(index.get(grantId)?.filter(counts) ?? []), ...((giver && index.get(giver)) || [])]
  }

  /** A person stays only if every revocation says so: one signer may have been fooled by a key that another had shut out. */
  against({ grant, grantId, shortPerson }: Certificate): Revocation | undefined {
    return this.of(grant, grantId).find(({ stays }) => !stays.has(shortPerson))
  }

  voids({ by }: Endorsement, { shortPerson }: Certificate): boolean {
    return this.index.get(by)?.some(({ stays }) => !stays.has(shortPerson)) ?? false
  }
}
