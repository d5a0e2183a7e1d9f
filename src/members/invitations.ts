// What one person does in a private world: gives invites, revokes them, and expels.
import { sha256 } from '@noble/hashes/sha2.js'
import { randomBytes } from '@noble/hashes/utils.js'
import { VorldError } from '../api/errors.js'
import * as s from '../wire/schema.js'
import { bareTicket, giveTicket, idOfGrant, SEED_BYTES, signerOf, type Grant, type Ticket } from './grant.js'
import type { Membership } from './membership.js'
import { isOfficial } from './revocations.js'
import type { Roster, RosterParts } from './roster.js'
import { MAX_CERTIFICATES, ofKind, shortIdOf, signStatement, type Revocation, type Statement } from './statements.js'

export function newTicket(
  { person, world, now, draw = randomBytes }: Omit<RosterParts, 'secret'>,
  lifetimeSeconds?: number
): Ticket {
  return giveTicket(person, world, draw(SEED_BYTES), lifetimeSeconds && Math.ceil(now() + lifetimeSeconds))
}

export class Invitations {
  private generation = 0
  private usual: Ticket | undefined

  constructor(private readonly roster: Roster) {}

  /** Derived from the person's key, so it is the same after a restart, until it is revoked. */
  get usualTicket(): Ticket {
    const { person, world } = this.roster.parts
    const isRevoked = ({ grant }: Ticket): boolean =>
      this.membership.revocations.of(grant).some(({ grants }) => grants.includes(idOfGrant(grant)))
    while (!this.usual || isRevoked(this.usual)) {
      const seed = sha256(person.sign('ticket', world, s.encode(s.count, this.generation++)))
      this.usual = giveTicket(person, world, seed.slice(0, SEED_BYTES))
    }
    return this.usual
  }

  /** Under 0.1 members had no certificates, and the first expulsion would shut out those who have not been back since. */
  certifyOldMembers(persons: readonly string[]): void {
    const { secret, world } = this.roster.parts
    const { seed, grant } = bareTicket(secret)
    const signer = signerOf(seed)
    const absent = persons.filter(person => !this.membership.chains.has(person)).slice(0, MAX_CERTIFICATES)
    this.roster.take(
      absent.map(person => signStatement(signer, world, { kind: 'certificate', grant, person, transientAt: 0 }))
    )
  }

  /** Those who have come by it stay. With `spared`, only those do on whom these persons or this one depend. */
  revoke(grant: Grant, spared?: readonly string[]): void {
    const { self } = this.roster
    const { rules, chains, sound } = this.membership
    if (grant.given?.giver !== self && !isOfficial(self, rules))
      throw new VorldError('forbidden', 'Only its giver, the founder or a moderator revokes an invite.')
    if (!spared) return this.close([grant])
    const needed = ofKind(
      'certificate',
      [self, ...spared].flatMap(person => chains.get(person) ?? [])
    )
    // Whoever goes may have endorsed others, who came by other invites.
    const endorsed = [...sound].flatMap(([{ id }, one]) => (one && one.by !== self ? [id] : []))
    this.publish(
      { grants: [idOfGrant(grant)], ban: undefined },
      needed.map(({ person }) => person),
      endorsed.map(certificate => this.sign({ kind: 'endorsement', by: self, certificate }))
    )
  }

  /** Revokes the invites that a banned person came by or gave, and any of 0.1. `sequence` is the ban's. */
  expel(person: string, sequence: number): void {
    const { sound, rules } = this.membership
    const known = [...sound.keys()].filter(one => one.person === person || one.grant.given?.giver === person)
    const bare = rules.bare ? [bareTicket(this.roster.parts.secret).grant] : []
    this.close([...known.map(({ grant }) => grant), ...bare], { person, sequence })
  }

  /** For invites that these banned persons turn out to have come by, since their certificates were late to get here. */
  followUp(banned: readonly string[]): void {
    this.close([...this.membership.sound.keys()].flatMap(one => (banned.includes(one.person) ? [one.grant] : [])))
  }

  private get membership(): Membership {
    return this.roster.membership!
  }

  private close(given: readonly Grant[], ban?: Revocation['ban']): void {
    const { sound, revocations, rules } = this.membership
    // Another moderator's revocation would lapse with its office.
    const isOpen = (grant: Grant): boolean =>
      !revocations
        .of(grant)
        .some(({ by, grants }) => [rules.founder, this.roster.self].includes(by) && grants.includes(idOfGrant(grant)))
    const grants = new Set(given.filter(isOpen).map(idOfGrant))
    if (grants.size === 0 && !ban) return
    const staying = [...sound].flatMap(([{ person, grant, grantId }, endorsement]) =>
      grants.has(grantId) || (ban && [grant.given?.giver, endorsement?.by].includes(ban.person)) ? [person] : []
    )
    this.publish({ grants: [...grants], ban }, staying)
  }

  private publish(closed: Pick<Revocation, 'grants' | 'ban'>, persons: string[], further: Statement[] = []): void {
    const staying = [...new Set(persons)].map(shortIdOf)
    const revocation = this.sign({ kind: 'revocation', by: this.roster.self, ...closed, staying })
    this.roster.take([revocation, ...further])
    if (this.roster.has(revocation)) return
    throw new VorldError(
      'too-large',
      'No invite was revoked, since this world has no room for more of your revocations.'
    )
  }

  private sign(said: Parameters<typeof signStatement>[2]): Statement {
    const { person, world } = this.roster.parts
    return signStatement(person, world, said)
  }
}
