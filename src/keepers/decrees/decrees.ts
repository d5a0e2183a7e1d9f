// Bans, removals and the naming of keepers and moderators. There are few, so every peer has all, and neighbours compare them.
import type { ObjectState } from '../../crdt/object-state.js'
import type { Said } from '../../messaging/messages.js'
import { isMap } from '../../model/json.js'
import type { DecreeBook, DecreesInForce } from '../../model/keeping.js'
import { MAX_DECREES } from '../../model/limits.js'
import { groupBy } from '../../model/lists.js'
import type { Decree } from '../../model/objects.js'
import { Refusal } from '../../model/refusal.js'
import { answerList, answerSum, sumOf, type KeyHash, type List, type Sum } from '../../sync/reconciler.js'
import type { Member } from '../../wire/configurations.js'
import { hashOfId, idFrom, isId, PERSON } from '../../wire/ids.js'
import { fingerprintOf } from '../../wire/proofs.js'
import * as s from '../../wire/schema.js'
import { decodeSigned, encodeSigned, SIGNATURE_BYTES } from '../../wire/signed.js'
import { checkedPerson } from '../ledger/arguments.js'
import type { Naming, Needs } from '../ledger/needs.js'

const DECREE = 5
const DISK_KEY = 'decree/'
/** So that no moderator can leave the founder without room. */
const MODERATORS_SHARE = 3 / 4
const TELL_AGAIN_MS = 60_000
const KINDS = ['moderator', 'ban', 'remove', 'evict', 'keeper'] as const

const body = s.struct({
  by: s.person,
  kind: s.choice(KINDS),
  subject: s.text(52, new RegExp(`^(${PERSON}|[0-9a-f]{24})$`)),
  /** Above that of any decree on the same subject that its signer had seen. */
  sequence: s.wide,
  isInForce: s.flag
})

type Signed = s.Of<typeof body> & { readonly bytes: Uint8Array; readonly id: string; readonly fingerprint: number }

type Parts = Needs<
  'live' | 'options' | 'journal' | 'ledger' | 'overlay' | 'host' | 'clock' | 'proofs' | 'neighbours' | 'messenger'
>

const subjectsOf = (kind: Signed['kind'], decrees: readonly Signed[]): Set<string> =>
  new Set(decrees.flatMap(one => (one.kind === kind ? one.subject : [])))

function summaryOf(standing: readonly Signed[]): DecreesInForce {
  const onPersons = standing.filter(({ subject }) => !isId(subject))
  return {
    list: standing.map(({ kind, subject, by }) => ({ ...({ [kind]: subject } as Record<typeof kind, string>), by })),
    banned: new Map(onPersons.flatMap(({ kind, subject, sequence }) => (kind === 'ban' ? [[subject, sequence]] : []))),
    moderators: subjectsOf('moderator', onPersons),
    keepers: subjectsOf('keeper', onPersons)
  }
}

export class Decrees implements DecreeBook {
  inForce: DecreesInForce = { list: [], banned: new Map(), moderators: new Set(), keepers: new Set() }
  isShared = false
  banned: ReadonlySet<string> = new Set()
  evicted: ReadonlySet<string> = new Set()
  /** By person: each signer's last decree that names or drops them as a keeper. The ledger's leader counts them. */
  namings: ReadonlyMap<string, readonly Naming[]> = new Map()
  private removed: ReadonlySet<string> = new Set()
  /** Each signer's last word on each subject. */
  private readonly all = new Map<string, Signed>()
  private hashes: KeyHash[] = []
  private told = new Map<number, number>()

  constructor(private readonly parts: Parts) {}

  get signed(): Uint8Array[] {
    return [...this.all.values()].map(({ bytes }) => bytes)
  }

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    const decrees = [...stored].flatMap(([key, bytes]) => (key.startsWith(DISK_KEY) ? this.read(bytes, true) : []))
    this.take(decrees, true)
  }

  inForceWith(signed: readonly Uint8Array[]): DecreesInForce {
    const genuine = signed.flatMap(bytes => s.unlessMalformed(() => this.read(bytes)) ?? [])
    return summaryOf(this.standing([...this.all.values(), ...this.withStanding(genuine)]))
  }

  concerning(persons: readonly string[]): Uint8Array[] {
    const on = (some: readonly string[]): Signed[] => [...this.all.values()].filter(one => some.includes(one.subject))
    return on([...persons, ...on(persons).map(({ by }) => by)]).map(({ bytes }) => bytes)
  }

  bars(object: ObjectState): boolean {
    return this.all.size > 0 && (this.removed.has(object.id) || (!object.isOfScene && this.banned.has(object.owner)))
  }

  issue(given: Decree): void {
    const { person: by, host } = this.parts
    const { undo = false, ...rest } = isMap(given) ? (given as Record<string, unknown>) : {}
    const [[kind, named] = [], ...more] = Object.entries(rest) as Array<[(typeof KINDS)[number], unknown]>
    if (!kind || !KINDS.includes(kind) || more.length > 0 || typeof undo !== 'boolean')
      throw new Refusal('bad-option', `A decree names one of ${KINDS.join(', ')}, and may have undo: true.`)
    if (kind === 'remove' && !(typeof named === 'string' && isId(named)))
      throw new Refusal('bad-option', 'A removal names an object by its id.')
    const subject = kind === 'remove' ? (named as string) : checkedPerson(named)
    if (kind === 'keeper') this.checkNaming()
    else if (!this.mayDecree({ by, kind, subject }, this.inForce.moderators)) {
      const message =
        'Only the founder names moderators; they ban, remove and evict, but not the founder, a keeper or each other.'
      throw new Refusal('forbidden', message)
    }
    // Namings are counted for each signer, so nobody can use up another's numbers.
    const rivals = [...this.all.values()].filter(
      one => one.kind === kind && one.subject === subject && (kind !== 'keeper' || one.by === by)
    )
    const sequence = Math.min(2 ** 48, 1 + Math.max(0, ...rivals.map(one => one.sequence)))
    const bytes = encodeSigned(DECREE, body, { by, kind, subject, sequence, isInForce: !undo }, host)
    if (!this.take([this.read(bytes, true)]))
      throw new Refusal(
        'too-large',
        `A world holds ${MAX_DECREES} decrees, and a quarter of them are kept for the founder.`
      )
  }

  /** Throws `Malformed`. */
  read(input: Uint8Array, isTrusted = false): Signed {
    const bytes = input.slice()
    const read = decodeSigned(DECREE, body, bytes, isTrusted ? () => true : this.parts.proofs.verify)
    return { ...read, bytes, id: idFrom(bytes), fingerprint: fingerprintOf(bytes) }
  }

  /** Says whether any was news. */
  take(decrees: readonly Signed[], isStored = false): boolean {
    const { founder, journal } = this.parts
    let isChanged = false
    for (const decree of this.withStanding(decrees)) {
      const { by, kind, subject, sequence, fingerprint, bytes } = decree
      const key = `${by}/${kind}/${subject}`
      const former = this.all.get(key)
      const hasRoom = this.all.size < MAX_DECREES * (by === founder ? 1 : MODERATORS_SHARE)
      if (former ? (sequence - former.sequence || fingerprint - former.fingerprint) <= 0 : !hasRoom) continue
      this.all.set(key, decree)
      if (!isStored) journal.set(DISK_KEY + key, bytes)
      isChanged = true
    }
    if (isChanged) this.enforce()
    return isChanged
  }

  tick(): void {
    const { now, neighbours, messenger } = this.parts
    if (this.all.size === 0) return
    const former = this.told
    this.told = new Map()
    for (const { incarnation, links, peerRecord } of neighbours.others) {
      if (!links || !peerRecord) continue
      const isDue = now - (former.get(incarnation) ?? -Infinity) > TELL_AGAIN_MS
      this.told.set(incarnation, isDue ? now : former.get(incarnation)!)
      if (isDue) messenger.send(peerRecord.id, { kind: 'decreeSum', prefix: '', sum: sumOf(this.hashes) })
    }
  }

  onSum(from: Member, theirs: Sum): void {
    const { messenger } = this.parts
    const { sums, list } = answerSum(this.hashes, theirs)
    this.isShared ||= theirs.prefix === '' && theirs.sum === sumOf(this.hashes)
    for (const sum of sums) messenger.send(from, { kind: 'decreeSum', ...sum })
    if (list) messenger.send(from, { kind: 'decreeList', ...list })
  }

  onList(from: Member, theirs: List): void {
    const { toSend, toFetch } = answerList(this.hashes, theirs)
    this.send(from, toSend, toFetch)
  }

  onDecrees(from: Member, { decrees, wanted }: Said<'decrees'>): void {
    const known = new Set([...this.all.values()].map(({ fingerprint }) => fingerprint))
    const unknown = decrees.filter(bytes => bytes.length <= SIGNATURE_BYTES || !known.has(fingerprintOf(bytes)))
    this.take(unknown.map(bytes => this.read(bytes)))
    this.send(from, wanted, [])
  }

  private send(to: Member, ids: readonly string[], wanted: readonly string[]): void {
    const decrees = [...this.all.values()].filter(({ id }) => ids.includes(id)).map(({ bytes }) => bytes)
    if (decrees.length + wanted.length > 0) this.parts.messenger.send(to, { kind: 'decrees', decrees, wanted })
  }

  /** Those whose signers have ever had the office, the founder's first. Keepers name keepers, who may name more. */
  private withStanding(decrees: readonly Signed[]): Signed[] {
    const { founder } = this.parts
    const bySigner = groupBy([...this.all.values(), ...decrees], ({ by }) => by)
    const namedBy = (by: string, office: Signed['kind']): string[] =>
      bySigner.get(by)?.flatMap(({ kind, subject }) => (kind === office ? subject : [])) ?? []
    const [moderators, keepers] = [new Set(namedBy(founder, 'moderator')), new Set([founder])]
    for (const keeper of keepers) for (const named of namedBy(keeper, 'keeper')) keepers.add(named)
    return decrees
      .filter(({ by, kind }) => by === founder || (kind === 'keeper' ? keepers : moderators).has(by))
      .sort((a, b) => Number(b.by === founder) - Number(a.by === founder))
  }

  private checkNaming(): void {
    const { person, founder, options, ledger } = this.parts
    if (options.keepers !== 'named')
      throw new Refusal('forbidden', "Anyone may vote in this world's ledger, so it has no named keepers.")
    if (person !== founder && !ledger.voters.includes(person))
      throw new Refusal('forbidden', 'Only the founder, or a majority of the voting keepers, names and drops keepers.')
  }

  private mayDecree(
    { by, kind, subject }: Pick<Signed, 'by' | 'kind' | 'subject'>,
    moderators: ReadonlySet<string>
  ): boolean {
    const { founder } = this.parts
    if (subject === founder) return false
    // A ban would cut a voter off, and so could stop the ledger.
    const isKeeper = kind === 'ban' && !!this.namings.get(subject)?.some(one => one.by === founder && one.isInForce)
    return by === founder || (kind !== 'moderator' && moderators.has(by) && !moderators.has(subject) && !isKeeper)
  }

  /** A moderator's decrees stand for as long as it is one. Each signer's naming of a keeper stands by itself. */
  private standing(all: readonly Signed[]): Signed[] {
    const { founder } = this.parts
    const order = (a: Signed, b: Signed): number =>
      a.sequence - b.sequence || Number(a.by === founder) - Number(b.by === founder) || a.fingerprint - b.fingerprint
    const lastOf = (kind: Signed['kind'], moderators: ReadonlySet<string>): Signed[] => {
      const valid = all.filter(one => one.kind === kind && (kind === 'keeper' || this.mayDecree(one, moderators)))
      const last = new Map(valid.sort(order).map(one => [kind === 'keeper' ? one.by + one.subject : one.subject, one]))
      return [...last.values()].filter(({ isInForce }) => isInForce)
    }
    const moderators = subjectsOf('moderator', lastOf('moderator', new Set()))
    return KINDS.flatMap(kind => lastOf(kind, moderators))
  }

  private enforce(): void {
    const { overlay, live } = this.parts
    const all = [...this.all.values()]
    const namings = all.filter(({ kind, subject }) => kind === 'keeper' && !isId(subject))
    this.namings = groupBy(namings, ({ subject }) => subject)
    const standing = this.standing(all)
    ;[this.banned, this.removed, this.evicted] = (['ban', 'remove', 'evict'] as const).map(kind =>
      subjectsOf(kind, standing)
    )
    this.inForce = summaryOf(standing)
    this.isShared = false
    this.hashes = all.map(({ id }) => ({ key: id, hash: hashOfId(id) }))
    this.told.clear()
    // The overlay may not be called while the world is being made.
    this.parts.clock.later(0, () => overlay.setBanned(this.parts.now, this.banned))
    live.decreed()
  }
}
