// `save` and `saved`. A value's holders are its owner's set of the archive, which is always there, and the ledger's
// voters, who always come back.
import type { Core } from '../../world/wiring.js'
import { checkedJson, jsonBytes } from '../../model/json.js'
import { peerOf, personIn, type Configuration, type Member } from '../../wire/configurations.js'
import { isSavedKey, type Item } from '../disk/items.js'
import type { Said } from '../../messaging/shard-messages.js'
import type { Range } from '../../wire/ring.js'
import type { ShardReader } from '../shards/reader.js'
import type { Answer } from '../../model/keeping.js'
import { checkedPerson, shown, WORD_RULE } from '../ledger/arguments.js'
import { CALL_TIMEOUT_MS, MAX_OPEN_TRANSACTIONS, MAX_SAVED_BYTES, MAX_SAVED_KEYS } from '../../model/limits.js'
import { groupBy } from '../../model/lists.js'
import type { Json } from '../../model/objects.js'
import type { Proof } from '../../wire/records.js'
import { diskRefusal, notStored, Refusal } from '../../model/refusal.js'
import { isLater, MAX_STAMP, SAVED_NAME, savedBy, savedKey, signSaved, storeSaved } from '../../wire/saved-values.js'

const WITNESSES = 2
const ASKED_WITNESSES = 4
const LOOK_MS = 25
/** Then those that have not answered count as out of reach. */
const HOLDERS_MS = 2500
/** Long enough for a range of the archive to be seated anew by a survivor. */
const READ_MS = CALL_TIMEOUT_MS - 4000

interface Uploader {
  parsed: Proof
  readonly unanswered: Set<string>
  onDisks: number
  isWithVoters: boolean
}

export class Saves {
  private readonly open = new Set<Uploader>()
  private readonly latest = new Map<string, Uploader>()

  constructor(private readonly core: Core) {}

  save(given: string, value: Json, wallClockMs: number, done: Answer<undefined>): void {
    const { now, person, keepers } = this.core
    const { items, journal } = keepers
    const name = checkedName(given)
    const checked = checkedJson('The value', value)
    const key = savedKey(person, name)
    if (jsonBytes(checked).length > MAX_SAVED_BYTES)
      throw new Refusal('too-large', `A saved value takes at most ${MAX_SAVED_BYTES} bytes as JSON.`)
    if (!items.get(key) && savedBy(items, person).length >= MAX_SAVED_KEYS)
      throw new Refusal('too-large', `A person saves under at most ${MAX_SAVED_KEYS} keys.`)
    if (this.open.size >= MAX_OPEN_TRANSACTIONS)
      throw new Refusal('too-fast', `Over ${MAX_OPEN_TRANSACTIONS} saves await their answers.`)
    if (journal.failure !== undefined) throw diskRefusal(journal.failure)

    const witnesses = keepers.post.linked.filter(id => personIn(id) !== person).slice(0, ASKED_WITNESSES)
    const write = (): Uploader => {
      const uploader = {
        parsed: this.write(name, checked, wallClockMs),
        unanswered: new Set(witnesses),
        onDisks: 0,
        isWithVoters: false
      }
      for (const id of witnesses) keepers.post.send(id, { kind: 'holdSaved', proof: uploader.parsed.bytes })
      this.giveToVoters([items.get(key)!], () => (uploader.isWithVoters = true))
      this.open.add(uploader)
      this.latest.set(key, uploader)
      return uploader
    }
    const look = (uploader: Uploader): void => {
      const item = items.get(key)
      const isLast = this.latest.get(key) === uploader
      const isLate = this.core.now - now >= HOLDERS_MS
      const isOvertaken = isLast && !isLate && item && item.proofs[0].fingerprint !== uploader.parsed.fingerprint
      const isWitnessed = uploader.onDisks >= WITNESSES || uploader.unanswered.size === 0
      const isHeld =
        (item?.isSaved ?? true) && (uploader.isWithVoters || keepers.ledger.status.current?.running === false)
      if (!isOvertaken && !isLate && !(isWitnessed && isHeld)) return keepers.later(LOOK_MS, () => look(uploader))
      this.open.delete(uploader)
      // Its holders had one from a device whose clock is ahead.
      if (isOvertaken) return look(write())
      if (isLast) this.latest.delete(key)
      journal.afterSync(failure => done(failure ? { refusal: notStored(failure) } : { value: undefined }))
    }
    look(write())
  }

  saved(given: string, whose: string | undefined, done: Answer<Json>): void {
    const { now, keepers } = this.core
    const { items, ledger } = keepers
    const person = whose === undefined ? this.core.person : checkedPerson(whose)
    const key = savedKey(person, checkedName(given))
    const isOwn = person === this.core.person
    const answers: { archive?: Configuration; ledger?: Configuration } = {}
    let best = items.proofsOf(items.get(key)).at(0)
    let [left, isOver] = [2, false]
    const conclude = (): void => {
      const { archive, ledger: voters } = answers
      const isSure = best ? !!(archive ?? voters) || isOwn : !!archive && (archive.repairs === 0 || !!voters)
      if (isOver || (left > 0 && !(isSure && this.core.now - now >= HOLDERS_MS))) return
      isOver = true
      if (best && isOwn) this.keepOwn(best)
      done(isSure ? { value: structuredClone(best?.saved!.value ?? null) } : { refusal: unreachable() })
    }
    const ask = (holders: keyof typeof answers, shardReader: ShardReader): void =>
      shardReader.fetch(
        [key],
        (fetched, config) => {
          const parsed = fetched.at(0)?.proofs.at(0)
          answers[holders] = config
          if (parsed?.saved?.key === key && isLater(parsed, best)) best = parsed
        },
        () => {
          left--
          conclude()
        },
        { patienceMs: READ_MS, isImpatient: holders === 'ledger' }
      )
    ask('archive', keepers.shardReader)
    ask('ledger', ledger.shardReader)
    keepers.later(HOLDERS_MS, conclude)
  }

  /** Throws `Malformed`. */
  onHold(from: Member, { proof }: Said<'holdSaved'>): void {
    const { proofs, keepers } = this.core
    const parsed = proofs.readProof(proof)
    if (parsed.saved?.by !== personIn(from)) return
    const item = keepers.isFull ? undefined : storeSaved(keepers.items, parsed.saved.key, parsed)
    if (item) keepers.uploader.noteWitnessed(item)
    keepers.post.send(from, {
      kind: 'heldSaved',
      fingerprint: parsed.fingerprint,
      isOnDisk: !!item && keepers.options.disk.isLasting
    })
  }

  onHeld(from: Member, { fingerprint, isOnDisk }: Said<'heldSaved'>): void {
    for (const uploader of this.open)
      if (uploader.parsed.fingerprint === fingerprint && uploader.unanswered.delete(peerOf(from)))
        uploader.onDisks += Number(isOnDisk)
  }

  /** The voters get what was saved while they were away. `listed` has their hashes in the range. */
  offerToLedger(range: Range, listed: ReadonlyMap<string, number>): void {
    const lacking = this.core.keepers.items
      .within(range)
      .filter(({ key, hash }) => isSavedKey(key) && listed.get(key) !== hash)
    this.giveToVoters(lacking, () => {})
  }

  private write(name: string, value: Json, wallClockMs: number): Proof {
    const { person: by, host, proofs, keepers } = this.core
    const { items, uploader } = keepers
    const last = items.proofsOf(items.get(savedKey(by, name))).at(0)?.saved!.stamp ?? 0
    const stamp = Math.min(MAX_STAMP, Math.max(Math.floor(wallClockMs), last + 1))
    const parsed = proofs.readProof(
      signSaved({ by, name, stamp, json: JSON.stringify(value) }, one => host.sign(one)),
      true
    )
    uploader.noteWritten(this.keepOwn(parsed)!, 0)
    uploader.tick()
    return parsed
  }

  private keepOwn(parsed: Proof): Item | undefined {
    const { items, uploader } = this.core.keepers
    const item = storeSaved(items, parsed.saved!.key, parsed)
    if (item) items.mark(item, { isOwn: true })
    if (item && !item.isSaved) uploader.note(item, false)
    return item
  }

  private giveToVoters(some: readonly Item[], given: () => void): void {
    const { now, keepers } = this.core
    for (const [position, same] of groupBy(some, item => item.position))
      for (const bundle of keepers.items.packAll(same))
        keepers.ledger.shards.shardClient.ask(
          position,
          { kind: 'hold', bundle },
          { endsAt: now + CALL_TIMEOUT_MS, isImpatient: true },
          outcome => typeof outcome !== 'string' && given()
        )
  }
}

function checkedName(given: unknown): string {
  const name = typeof given === 'string' && given.length < 400 ? given.normalize() : ''
  if (SAVED_NAME.test(name)) return name
  throw new Refusal('bad-option', `The key of a saved value has ${WORD_RULE}; not ${shown(given)}.`)
}

function unreachable(): Refusal {
  return new Refusal(
    'unreachable',
    'Those who hold that saved value cannot be reached, so it is not known whether there is one.'
  )
}
