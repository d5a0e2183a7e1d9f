// `save` and `saved`. A value's holders are its owner's shard of the archive, which is always there, and the ledger's
// voters, who always come back.
import { HOME_VOLUME, memberOf } from '../../messaging/envelopes.js'
import type { Said } from '../../messaging/messages.js'
import { checkedJson, jsonBytes } from '../../model/json.js'
import type { Answer } from '../../model/keeping.js'
import { CALL_TIMEOUT_MS, MAX_OPEN_TRANSACTIONS, MAX_SAVED_BYTES, MAX_SAVED_KEYS } from '../../model/limits.js'
import { groupBy } from '../../model/lists.js'
import type { Json } from '../../model/objects.js'
import { diskRefusal, notStored, Refusal } from '../../model/refusal.js'
import { peerOf, personIn, type Configuration, type Member } from '../../wire/configurations.js'
import type { SavedValue } from '../../wire/records.js'
import type { Range } from '../../wire/ring.js'
import { isLater, MAX_STAMP, SAVED_NAME, savedKey, signSaved } from '../../wire/saved-values.js'
import { isSavedKey } from '../disk/item-keys.js'
import type { Item } from '../disk/items.js'
import { savedBy, storeSaved } from '../disk/saved-items.js'
import { checkedPerson, shown, WORD_RULE } from '../ledger/arguments.js'
import type { Needs } from '../ledger/needs.js'
import type { ShardReader } from '../shards/reader.js'

const WITNESSES = 2
const ASKED_WITNESSES = 4
const LOOK_MS = 25
/** Then those that have not answered count as out of reach. */
const HOLDERS_MS = 2500
/** Long enough for a range of the archive to be repaired by a survivor. */
const READ_MS = CALL_TIMEOUT_MS - 4000

const UNREACHABLE = 'Those who hold that saved value cannot be reached, so it is not known whether there is one.'

interface Save {
  proof: SavedValue
  readonly unanswered: Set<string>
  onDisks: number
  isWithVoters: boolean
}

type Parts = Needs<
  | 'items'
  | 'shardReader'
  | 'uploader'
  | 'options'
  | 'member'
  | 'journal'
  | 'quota'
  | 'ledger'
  | 'host'
  | 'clock'
  | 'proofs'
  | 'neighbours'
  | 'messenger'
>

export class Saves {
  private readonly open = new Set<Save>()
  private readonly latest = new Map<string, Save>()

  constructor(private readonly parts: Parts) {}

  save(given: string, value: Json, wallClockMs: number, done: Answer<undefined>): void {
    const { now, person, items, journal, neighbours, messenger, ledger, clock } = this.parts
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

    const witnesses = neighbours.linked.filter(id => personIn(id) !== person).slice(0, ASKED_WITNESSES)
    const write = (): Save => {
      const proof = this.write(name, checked, wallClockMs)
      const save = { proof, unanswered: new Set(witnesses), onDisks: 0, isWithVoters: false }
      for (const id of witnesses) messenger.send(id, { kind: 'holdSaved', proof: proof.bytes })
      this.giveToVoters([items.get(key)!], () => (save.isWithVoters = true))
      this.open.add(save)
      this.latest.set(key, save)
      return save
    }
    const look = (save: Save): void => {
      const item = items.get(key)
      const isLast = this.latest.get(key) === save
      const isLate = this.parts.now - now >= HOLDERS_MS
      const isOvertaken = isLast && !isLate && item && item.proofs[0].fingerprint !== save.proof.fingerprint
      const isWitnessed = save.onDisks >= WITNESSES || save.unanswered.size === 0
      const isHeld = (item?.isSaved ?? true) && (save.isWithVoters || ledger.status.current?.running === false)
      if (!isOvertaken && !isLate && !(isWitnessed && isHeld)) return clock.later(LOOK_MS, () => look(save))
      this.open.delete(save)
      // Its holders had one from a device whose clock is ahead.
      if (isOvertaken) return look(write())
      if (isLast) this.latest.delete(key)
      journal.afterSync(failure => done(failure ? { refusal: notStored(failure) } : { value: undefined }))
    }
    look(write())
  }

  saved(given: string, whose: string | undefined, done: Answer<Json>): void {
    const { now, items, ledger, shardReader, clock } = this.parts
    const person = whose === undefined ? this.parts.person : checkedPerson(whose)
    const key = savedKey(person, checkedName(given))
    const isOwn = person === this.parts.person
    // That disk has all that its person has saved on it, from their first moment in this world.
    const isHome = isOwn && this.parts.member === memberOf(person, HOME_VOLUME)
    const answers: { archive?: Configuration; ledger?: Configuration } = {}
    let best = items.proofsAs('saved', key).at(0)
    let [left, isOver] = [2, false]
    const conclude = (): void => {
      const { archive, ledger: voters } = answers
      const isSure = best
        ? !!(archive ?? voters) || isOwn
        : isHome || (!!archive && (archive.repairs === 0 || !!voters))
      if (isOver || (left > 0 && !(isSure && this.parts.now - now >= HOLDERS_MS))) return
      isOver = true
      if (best && isOwn) this.keepOwn(best)
      done(
        isSure ? { value: structuredClone(best?.value ?? null) } : { refusal: new Refusal('unreachable', UNREACHABLE) }
      )
    }
    const ask = (holders: keyof typeof answers, shardReader: ShardReader): void =>
      shardReader.fetch(
        [key],
        (fetched, config) => {
          const proof = fetched.at(0)?.proofs.at(0)
          answers[holders] = config
          if (proof?.kind === 'saved' && proof.key === key && isLater(proof, best)) best = proof
        },
        () => {
          left--
          conclude()
        },
        { patienceMs: READ_MS, isImpatient: holders === 'ledger' }
      )
    ask('archive', shardReader)
    ask('ledger', ledger.shardReader)
    clock.later(HOLDERS_MS, conclude)
  }

  onHold(from: Member, { proof: bytes }: Said<'holdSaved'>): void {
    const { proofs, quota, items, uploader, messenger, options } = this.parts
    const proof = proofs.readProof(bytes)
    if (proof.kind !== 'saved' || proof.by !== personIn(from)) return
    const item = quota.isFull ? undefined : storeSaved(items, proof.key, proof)
    if (item) uploader.noteWitnessed(item)
    const isOnDisk = !!item && options.disk.isLasting
    messenger.send(from, { kind: 'heldSaved', fingerprint: proof.fingerprint, isOnDisk })
  }

  onHeld(from: Member, { fingerprint, isOnDisk }: Said<'heldSaved'>): void {
    for (const save of this.open)
      if (save.proof.fingerprint === fingerprint && save.unanswered.delete(peerOf(from)))
        save.onDisks += Number(isOnDisk)
  }

  /** The voters get what was saved while they were away. `listed` has their hashes in the range. */
  offerToLedger(range: Range, listed: ReadonlyMap<string, number>): void {
    const lacking = this.parts.items
      .within(range)
      .filter(({ key, hash }) => isSavedKey(key) && listed.get(key) !== hash)
    this.giveToVoters(lacking, () => {})
  }

  private write(name: string, value: Json, wallClockMs: number): SavedValue {
    const { person: by, host, proofs, items, uploader } = this.parts
    const last = items.proofsAs('saved', savedKey(by, name)).at(0)?.stamp ?? 0
    const stamp = Math.min(MAX_STAMP, Math.max(Math.floor(wallClockMs), last + 1))
    const proof = proofs.readAs('saved', signSaved({ by, name, stamp, json: JSON.stringify(value) }, host), true)
    uploader.noteWritten(this.keepOwn(proof)!, 0)
    uploader.tick()
    return proof
  }

  private keepOwn(proof: SavedValue): Item | undefined {
    const { items, uploader } = this.parts
    const item = storeSaved(items, proof.key, proof)
    if (item) items.mark(item, { isOwn: true })
    if (item && !item.isSaved) uploader.note(item, false)
    return item
  }

  private giveToVoters(some: readonly Item[], given: () => void): void {
    const { now, items, ledger } = this.parts
    const deadline = { endsAt: now + CALL_TIMEOUT_MS, isImpatient: true }
    for (const [position, same] of groupBy(some, item => item.position))
      for (const bundle of items.packAll(same))
        ledger.shards.shardClient.ask(position, { kind: 'hold', bundle }, deadline, outcome => {
          if (typeof outcome !== 'string') given()
        })
  }
}

function checkedName(given: unknown): string {
  const name = typeof given === 'string' && given.length < 400 ? given.normalize() : ''
  if (SAVED_NAME.test(name)) return name
  throw new Refusal('bad-option', `The key of a saved value has ${WORD_RULE}; not ${shown(given)}.`)
}
