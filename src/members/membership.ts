// Who is a member, given some statements: the founder, and whoever holds a sound certificate under a member's grant.
import { groupBy } from '../model/lists.js'
import { hasExpired } from './grant.js'
import { Revocations, type Rules } from './revocations.js'
import { MAX_CHAIN, ofKind, type Certificate, type Endorsement, type Revocation, type Statement } from './statements.js'

export const REASONS = ['banned', 'revoked', 'expired', 'unknown', 'too-deep', 'full'] as const

/** Why a person is kept out. */
export interface Exclusion {
  reason: (typeof REASONS)[number]
  revocation?: Revocation
}

export class Membership {
  /** By member: the statements that prove it, its own certificate last. */
  readonly chains = new Map<string, readonly Statement[]>()
  /** The certificates that hold, each with the endorsement that makes it outlast its grant. */
  readonly sound = new Map<Certificate, Endorsement | undefined>()
  /** The members whom no expiry can put out. */
  readonly lasting: ReadonlySet<string>
  readonly revocations: Revocations
  private readonly endorsements: Map<string, Endorsement[]>

  /** `now` is in Unix seconds. */
  constructor(
    statements: Iterable<Statement>,
    readonly rules: Rules,
    private readonly now: number
  ) {
    // In one order everywhere, so that all peers keep the same endorsement.
    const all = [...statements].sort((a, b) => (a.id < b.id ? -1 : 1))
    this.revocations = new Revocations(ofKind('revocation', all), rules)
    this.endorsements = groupBy(ofKind('endorsement', all), ({ certificate }) => certificate)
    this.chains.set(rules.founder, [])
    const open = ofKind('certificate', all).filter(one => !this.revocations.against(one))
    const unendorsed = this.grow(open, this.chains, Infinity)
    this.lasting = new Set(this.chains.keys())
    this.grow(unendorsed, this.lasting, now)
  }

  /** Undefined for a member. `shown` is what the person has presented. */
  exclusionOf(person: string, shown: readonly Statement[]): Exclusion | undefined {
    if (this.rules.banned.has(person)) return { reason: 'banned' }
    const certificates = groupBy(ofKind('certificate', shown), one => one.person)
    const explain = (whom: string): Exclusion => {
      const own = certificates.get(whom) ?? []
      certificates.delete(whom)
      const all = own.map(one => this.faultOf(one) ?? explain(one.grant.given!.giver))
      // One certificate that may yet prove sound outweighs the others.
      return all.find(({ reason }) => reason === 'unknown') ?? all.at(-1) ?? { reason: 'unknown' }
    }
    return this.chains.has(person) ? undefined : explain(person)
  }

  /** Undefined if the fault is its giver's. */
  private faultOf(certificate: Certificate): Exclusion | undefined {
    const revocation = this.revocations.against(certificate)
    const base = this.baseOf(certificate)
    if (revocation || !(base || certificate.grant.given)) return { reason: 'revoked', revocation }
    if (hasExpired(certificate.grant, this.now)) return { reason: 'expired' }
    return base && { reason: base.length < MAX_CHAIN ? 'full' : 'too-deep' }
  }

  private baseOf({ grant: { given }, grantId }: Certificate): readonly Statement[] | undefined {
    return given ? this.chains.get(given.giver) : grantId === this.rules.bare ? [] : undefined
  }

  /** Takes certificates until no more hold, and returns the rest. */
  private grow(certificates: Certificate[], endorsers: { has(person: string): boolean }, now: number): Certificate[] {
    const rest = certificates.filter(one => !this.take(one, endorsers, now))
    return rest.length < certificates.length ? this.grow(rest, endorsers, now) : rest
  }

  private take(certificate: Certificate, endorsers: { has(person: string): boolean }, now: number): boolean {
    const base = this.baseOf(certificate)
    if (!base) return false
    const { id, grant, person } = certificate
    const endorsed = (grant.given?.expiresAt && this.endorsements.get(id)) || []
    const ways = endorsed
      .filter(one => endorsers.has(one.by) && !this.revocations.voids(one, certificate))
      .map(one => ({ endorsement: one, chain: [...new Set([...base, ...this.chains.get(one.by)!, one])] }))
    const way = [...ways, ...(hasExpired(grant, now) ? [] : [{ endorsement: undefined, chain: base }])].find(
      ({ chain }) => chain.length < MAX_CHAIN
    )
    if (!way) return false
    this.sound.set(certificate, way.endorsement)
    if (!this.chains.has(person)) this.chains.set(person, [...way.chain, certificate])
    return true
  }
}
