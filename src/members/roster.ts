// The statements that a peer holds of its private world. Every peer has all of them, so that whoever revokes an invite
// can name those who have come by it. It keeps only what holds, so those who are shut out cannot fill it.
import type { Definition } from '../identity/definition.js'
import type { Person } from '../identity/keys.js'
import { idFrom, personOf } from '../wire/ids.js'
import { unlessMalformed } from '../wire/schema.js'
import { bareTicket, idOfGrant, signerOf, type Ticket } from './grant.js'
import { Membership, type Exclusion } from './membership.js'
import { isOfficial, type Rules } from './revocations.js'
import {
  decodeStatement,
  MAX_CERTIFICATES,
  MAX_REVOKED_BYTES,
  ofKind,
  signStatement,
  verifyStatement,
  type Certificate,
  type Revocation,
  type Statement
} from './statements.js'

/** A person's own are kept whether they hold or not, since only others may know their givers. */
export const MAX_OWN = 8
/** Of the room for revocations, so that no member can leave moderators without, and no moderator the founder. */
const [MEMBERS_SHARE, MODERATORS_SHARE] = [1 / 4, 3 / 4]

type Decreed = Pick<Rules, 'banned' | 'moderators'>

export interface RosterParts {
  world: Uint8Array
  secret: Uint8Array
  person: Person
  /** Unix seconds. */
  now: () => number
  /** For tickets. Default: the system's random bytes. */
  draw?: (bytes: number) => Uint8Array
}

export class Roster {
  /** Undefined until the definition shows who the founder is. */
  membership: Membership | undefined
  readonly self: string
  private statements: Map<string, Statement>
  private reviewAt = Infinity
  private readonly listeners = new Set<() => void>()

  constructor(
    readonly parts: RosterParts,
    stored: readonly Uint8Array[] = []
  ) {
    this.self = personOf(parts.person.key)
    this.statements = new Map(stored.map(decodeStatement).map(one => [one.id, one]))
  }

  get all(): Statement[] {
    return [...this.statements.values()]
  }

  /** What this person shows to be let in. */
  get credentials(): Statement[] {
    return [...new Set([...(this.membership?.chains.get(this.self) ?? []), ...this.own(this.all)])]
  }

  open({ world, format }: Pick<Definition, 'world' | 'format'>): void {
    if (this.membership) return
    const bare = format === 1 ? idOfGrant(bareTicket(this.parts.secret).grant) : undefined
    this.settle([], { founder: world.founder, bare, banned: new Map(), moderators: new Set() })
  }

  obey({ banned, moderators }: Decreed): void {
    this.settle([], { ...this.membership!.rules, banned, moderators })
  }

  /** Signs this person's certificate with an invite's key, so it needs nobody to be there. Says whether it is new. */
  enrol({ seed, grant }: Ticket, isTransient: boolean): boolean {
    const { world, now } = this.parts
    const grantId = idOfGrant(grant)
    if (this.own(this.all).some(one => one.grantId === grantId)) return false
    const transientAt = isTransient ? Math.floor(now()) : 0
    const own = signStatement(signerOf(seed), world, { kind: 'certificate', grant, person: this.self, transientAt })
    this.statements.set(own.id, own)
    if (this.membership) this.settle([], this.membership.rules)
    return true
  }

  /** Leaves out what is malformed or forged. */
  verify(list: readonly Uint8Array[], genuine = new Set<string>()): Statement[] {
    const verified = (bytes: Uint8Array): Statement => verifyStatement(bytes, this.parts.world, genuine)
    return list.flatMap(bytes => this.statements.get(idFrom(bytes)) ?? unlessMalformed(() => verified(bytes)) ?? [])
  }

  take(offered: readonly Statement[]): void {
    const news = [...new Map(offered.map(one => [one.id, one])).values()].filter(one => !this.has(one))
    if (this.membership && news.length > 0) this.settle(news, this.membership.rules)
  }

  has({ id }: Statement): boolean {
    return this.statements.has(id)
  }

  /** Why this person is out, if it is, given these decrees and further statements. It changes nothing. */
  ownExclusion(decreed?: Decreed, further: readonly Statement[] = []): Exclusion | undefined {
    const rules = { ...this.membership!.rules, ...decreed }
    return new Membership([...this.all, ...further], rules, this.parts.now()).exclusionOf(this.self, this.credentials)
  }

  /** Drops what has expired. */
  review(): void {
    if (this.parts.now() >= this.reviewAt) this.settle([], this.membership!.rules)
  }

  /** Of the statements or the rules. Returns a function that undoes this. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  private own(among: readonly Statement[]): Certificate[] {
    return ofKind('certificate', among)
      .filter(({ person }) => person === this.self)
      .slice(-MAX_OWN)
  }

  private settle(news: readonly Statement[], rules: Rules): void {
    const { statements: former, parts } = this
    const judge = (some: Statement[]): Membership => new Membership(some, rules, parts.now())
    let all = [...this.all, ...news.filter(({ kind }) => kind !== 'revocation')]
    let membership = judge(all)
    for (const step of [
      () => [...all, ...this.heeded(ofKind('revocation', news), membership)],
      () => [...all, ...this.endorse(membership)],
      () => this.fitting(all, membership)
    ]) {
      const next = step()
      if (next.length !== all.length) membership = judge((all = next))
    }
    const kept = new Set([...membership.sound, this.own(this.all), ofKind('revocation', all)].flat())
    const isNewRule = rules !== this.membership?.rules
    this.statements = new Map(all.filter(one => kept.has(one)).map(one => [one.id, one]))
    this.membership = membership
    this.reviewAt = Math.min(...unendorsed(membership).map(({ grant }) => grant.given!.expiresAt))
    const isChanged = this.statements.size !== former.size || this.all.some(({ id }) => !former.has(id))
    if (isChanged || isNewRule) for (const listener of this.listeners) listener()
  }

  private heeded(revocations: Revocation[], { chains, rules }: Membership): Revocation[] {
    let used = ofKind('revocation', this.all).reduce((sum, { bytes }) => sum + bytes.length, 0)
    const shareOf = (by: string): number => {
      if (isOfficial(by, rules)) return by === rules.founder ? 1 : MODERATORS_SHARE
      return chains.has(by) && !rules.banned.has(by) ? MEMBERS_SHARE : 0
    }
    return revocations
      .sort((a, b) => shareOf(a.by) - shareOf(b.by))
      .filter(({ by, bytes }) => used + bytes.length <= shareOf(by) * MAX_REVOKED_BYTES && (used += bytes.length))
  }

  private endorse(membership: Membership): Statement[] {
    const { person, world } = this.parts
    if (!membership.lasting.has(this.self)) return []
    return unendorsed(membership).map(({ id }) =>
      signStatement(person, world, { kind: 'endorsement', by: this.self, certificate: id })
    )
  }

  /** Room is made by forgetting the earliest transient members on whom nobody depends; else the newest is left out. */
  private fitting(all: Statement[], { sound }: Membership): Statement[] {
    const held = [...sound].flat().filter(one => one !== undefined)
    if (held.length <= MAX_CERTIFICATES) return all
    const needed = new Set([this.self, ...[...sound].flatMap(([{ grant }, one]) => [grant.given?.giver, one?.by])])
    const transient = [...sound.keys()]
      .filter(({ person, transientAt }) => transientAt > 0 && !needed.has(person))
      .sort((a, b) => a.transientAt - b.transientAt)
    const spare = new Set([...transient, ...held.filter(one => !this.has(one)).reverse()])
    const dropped = new Set([...spare].slice(0, held.length - MAX_CERTIFICATES))
    return all.filter(one => one.kind === 'revocation' || !dropped.has(one))
  }
}

function unendorsed({ sound }: Membership): Certificate[] {
  return [...sound].flatMap(([one, endorsement]) => (one.grant.given?.expiresAt && !endorsement ? [one] : []))
}
