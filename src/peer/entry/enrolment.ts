// What a peer shows at the door of a private world: the certificates that it has stored, and one for its invite.
import type { Definition } from '../../identity/definition.js'
import { personOf, type Person } from '../../identity/keys.js'
import { errorFor } from '../../members/exclusion.js'
import { bareTicket, hasExpired } from '../../members/grant.js'
import { Invitations } from '../../members/invitations.js'
import { Roster, type RosterParts } from '../../members/roster.js'
import type { DecreesInForce } from '../../model/keeping.js'
import type { Door } from '../../net/members/door.js'
import type { Store } from '../../storage/store.js'
import type { Intent } from './intent.js'

interface Enrolment {
  /** A private world's. */
  roster?: Roster
  /** Throws if this peer would begin alone by an invite that has expired. */
  confirm(definition: Definition, isAlone: boolean): void
}

const REAL = { now: (): number => Date.now() / 1000 }

export function enrol(
  intent: Intent,
  store: Pick<Store, 'keptOf' | 'isLasting'>,
  person: Person,
  { now, draw }: Pick<RosterParts, 'now' | 'draw'> = REAL
): Enrolment {
  const { secret } = intent
  const self = personOf(person.key)
  if (!secret) return { confirm() {} }
  const known = intent.kind === 'join' ? intent.fallback : intent.definition
  const world = intent.kind === 'join' ? intent.invite.world : intent.definition.hash
  const roster = new Roster({ world, secret, person, now, draw }, store.keptOf(intent.worldId).roster)
  if (known) roster.open(known)
  if (intent.kind === 'open') roster.take(roster.verify(intent.statements ?? []))
  const given = intent.kind === 'join' ? intent.invite.ticket : intent.ticket
  // An invite or a folder of 0.1 holds only the secret.
  const ticket = given ?? (roster.credentials.length === 0 ? bareTicket(secret) : undefined)
  const isNew =
    ticket &&
    ![known?.world.founder, ticket.grant.given?.giver].includes(self) &&
    roster.enrol(ticket, !store.isLasting)
  // A reset keeps the format of 0.1, but no invite of 0.1 has its secret.
  if (intent.kind === 'found' && known?.format === 1) new Invitations(roster).revoke(bareTicket(secret).grant)
  return {
    roster,
    confirm(definition, isAlone) {
      roster.open(definition)
      if (isAlone && isNew && hasExpired(ticket.grant, now()) && roster.ownExclusion())
        throw errorFor({ reason: 'expired' })
    }
  }
}

/** What a site says may be out of date, so it shuts a person out only if nobody is there to say otherwise. */
export function heedSite(
  door: Door,
  site: { revocations?: Uint8Array[] },
  decrees: DecreesInForce,
  isAlone: boolean
): void {
  const roster = door.gate?.roster
  roster?.obey(decrees)
  roster?.take(roster.verify(site.revocations ?? []))
  if (!isAlone) return
  if (decrees.banned.has(door.person)) throw errorFor({ reason: 'banned' })
  if (roster?.ownExclusion()?.revocation) throw errorFor({ reason: 'revoked' })
}
