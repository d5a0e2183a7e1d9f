// The objects that the application follows. This peer subscribes at the root of each one's tile, and repairs by the
// hashes in the answers. While that root has no live copy, it asks the object's home tile and the archive as well.
import { homeRegionOf, tombstoneKey } from '../../keepers/disk/object-keys.js'
import type { Fetched } from '../../keepers/shards/reader.js'
import { MAX_IDS, type Said, type Sender } from '../../messaging/messages.js'
import type { Answer } from '../../model/keeping.js'
import { CALL_TIMEOUT_MS, MAX_FOLLOWED } from '../../model/limits.js'
import { chunks, ensure } from '../../model/lists.js'
import { Refusal, tooLarge } from '../../model/refusal.js'
import type { ObjectView } from '../../model/world.js'
import { differing } from '../../sync/reconciler.js'
import { keyOf } from '../../wire/fields.js'
import { isId } from '../../wire/ids.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Tile } from '../objects/tile.js'
import { RENEW_MS } from '../replication/failure-detector.js'
import { locate } from './locate.js'
import { haveOf } from '../replication/handoff.js'
import type { Needs } from './needs.js'
import type { Subscribers } from './subscribers.js'

/** For what an answer has shown to be missing. */
const REPAIR_MS = 1000
const ARCHIVE_EVERY_MS = 10_000
const ARCHIVE_PATIENCE_MS = 3000
/** An object that does not last is renewed at its tile's root every few seconds, for as long as it lives. */
const MISSING_MS = 15_000
const UNANSWERED = 'Neither the peers near the object nor its keepers answer.'

type Outcome = Parameters<Answer<ObjectView>>[0]

class Subscription {
  /** Where it was last renewed. */
  tileKey = ''
  renewAt = -Infinity
  /** Since when the answers have named no live copy. */
  lostAt: number | undefined = undefined
  isMissing = false
  archiveAt = -Infinity
  /** Until this peer's copy has been brought up to date once. */
  waiting: Array<Answer<ObjectView>> | undefined = []
  repairs = 0

  constructor(
    readonly id: string,
    readonly startedAt: number
  ) {}

  answer(outcome: Outcome): void {
    const { waiting = [] } = this
    this.waiting = undefined
    for (const done of waiting) done(outcome)
  }
}

type Parts = Needs<
  | 'clock'
  | 'messenger'
  | 'store'
  | 'interest'
  | 'editor'
  | 'views'
  | 'stateTransfer'
  | 'handoff'
  | 'keepers'
  | 'restorer'
> & { readonly subscribers: Pick<Subscribers, 'isLive'> }

export class Subscriptions {
  private readonly all = new Map<string, Subscription>()

  constructor(private readonly parts: Parts) {}

  /** Those that are in the world, each after its ancestors. */
  get objects(): LiveObject[] {
    const living = [...this.all.values()].flatMap(({ id, waiting, isMissing }) => {
      const object = this.parts.store.objects.get(id)
      return object && !object.isDead && !waiting && !isMissing ? lineageOf(object) : []
    })
    return [...new Set(living)]
  }

  add(idOrName: string, done: Answer<ObjectView>): void {
    const { store, editor, now } = this.parts
    const id = isId(idOrName) ? idOrName : editor.objectOf(idOrName).id
    const known = this.all.get(id)
    if (known?.waiting) known.waiting.push(done)
    else if (known) done(this.outcomeOf(known))
    if (known) return
    if (this.all.size >= MAX_FOLLOWED) throw tooLarge(`A peer follows at most ${MAX_FOLLOWED} objects.`)
    const subscription = new Subscription(id, now)
    subscription.waiting!.push(done)
    this.all.set(id, subscription)
    if (!store.objects.has(id)) {
      locate(this.parts, id, isWhole => {
        if (store.objects.has(id)) this.review()
        else this.end(subscription, isWhole ? absence(id) : new Refusal('unreachable', UNANSWERED))
      })
    } else this.review()
  }

  /** Its lease runs out by itself. */
  delete(idOrName: string): void {
    const isNamed = ({ id }: Subscription): boolean =>
      id === idOrName || this.parts.store.objects.get(id)?.blueprint.name === idOrName
    for (const subscription of [...this.all.values()].filter(isNamed))
      this.end(subscription, new Refusal('aborted', 'The object was unfollowed before it had arrived.'))
  }

  leave(farewell: Refusal): void {
    for (const subscription of this.all.values()) this.end(subscription, farewell)
  }

  review(): void {
    const { store, interest, handoff, messenger, subscribers, now } = this.parts
    const asks = new Map<Tile, Set<string>>()
    for (const subscription of this.all.values()) {
      const object = store.objects.get(subscription.id)
      const lineage = object ? lineageOf(object) : []
      if (subscription.waiting && now - subscription.startedAt >= CALL_TIMEOUT_MS - 1000)
        this.end(subscription, new Refusal('unreachable', UNANSWERED))
      else if (object ? lineage.some(({ removal }) => removal) : !subscription.waiting)
        this.end(subscription, absence(subscription.id))
      else if (object && (now >= subscription.renewAt || subscription.tileKey !== object.tile.key)) {
        Object.assign(subscription, { tileKey: object.tile.key, renewAt: now + RENEW_MS - 250 })
        for (const { id } of lineage) handoff.retain(id)
        const isHere = (interest.follows(object.tile) && !object.isParked) || interest.isRoot(object.tile)
        if (isHere) this.heard(subscription, object, subscribers.isLive(object), true)
        // The parts of fixed scenery lie on tiles of their own, and nothing moves or removes what is above them.
        const family = lineage.slice(lineage.findLastIndex(({ leads }) => leads))
        const home = subscription.lostAt === undefined ? [] : [store.tileAt(family[0].home)]
        for (const tile of [...(isHere ? [] : [object.tile]), ...home])
          for (const { id } of family) ensure(asks, tile, () => new Set()).add(id)
      }
    }
    for (const [tile, ids] of asks)
      for (const some of chunks([...ids], MAX_IDS)) messenger.send(tile, { kind: 'subscribe', tileId: tile, ids: some })
  }

  /** What was pushed has come before this, so a hash that differs means that something was missed. */
  onSubscribed(sender: Sender, { tileId, listed }: Said<'subscribed'>): void {
    const { store, stateTransfer, handoff } = this.parts
    if (this.all.size === 0) return
    const known = listed.filter(({ key, hash }) => hash !== 0 && store.objects.has(key))
    const wanted = differing(known, id => store.objects.get(id)!.hash)
    stateTransfer.want(sender, wanted)
    // A copy that is still listed here need not be handed on.
    handoff.onHave(haveOf(known.filter(({ isLive }) => isLive)))
    for (const subscription of this.all.values()) {
      const object = store.objects.get(subscription.id)
      if (!object || subscription.tileKey !== keyOf(tileId)) continue
      const isLive = listed.some(({ key, isLive }) => isLive && key === object.id)
      this.heard(subscription, object, isLive, !lineageOf(object).some(({ id }) => wanted.includes(id)))
    }
  }

  private heard(subscription: Subscription, object: LiveObject, isLive: boolean, isSame: boolean): void {
    const { now } = this.parts
    subscription.lostAt = isLive ? undefined : (subscription.lostAt ?? now)
    subscription.isMissing = !object.isLasting && now - (subscription.lostAt ?? now) >= MISSING_MS
    if (!isLive && object.isLasting) return this.readArchive(subscription, object)
    // A busy object may differ every time.
    if (subscription.isMissing || (isLive && (isSame || subscription.repairs++ > 0))) this.settle(subscription)
    else if (subscription.waiting) subscription.renewAt = Math.min(subscription.renewAt, now + REPAIR_MS)
  }

  private readArchive(subscription: Subscription, object: LiveObject): void {
    const { restorer, keepers, store, tileMetres, now } = this.parts
    if (now < subscription.archiveAt) return
    subscription.archiveAt = now + ARCHIVE_EVERY_MS
    const { tileKey } = subscription
    const finish = (): void => {
      if (object.tile.key === tileKey) this.settle(subscription)
      else subscription.archiveAt = -Infinity
    }
    const take = (fetched: readonly Fetched[]): void => {
      for (const { proofs } of fetched) store.absorb(object.id, proofs, () => this.parts.now)
    }
    restorer.reread(object, ARCHIVE_PATIENCE_MS, () => {
      // A part that was removed by itself is only missing from its family.
      const isPart = !object.leads && object.isCreatorsAlone
      const keys = isPart ? [tombstoneKey(homeRegionOf(tileMetres, object), object.definition)] : []
      keepers.shardReader.fetch(keys, take, finish, { patienceMs: ARCHIVE_PATIENCE_MS, isImpatient: true })
    })
  }

  private settle(subscription: Subscription): void {
    if (!subscription.waiting) return
    const outcome = this.outcomeOf(subscription)
    if (outcome.refusal) this.end(subscription, outcome.refusal)
    else subscription.answer(outcome)
  }

  private end(subscription: Subscription, refusal: Refusal): void {
    if (this.all.get(subscription.id) === subscription) this.all.delete(subscription.id)
    subscription.answer({ refusal })
  }

  private outcomeOf({ id, isMissing }: Subscription): Outcome {
    const object = this.parts.store.objects.get(id)
    return object && !object.isDead && !isMissing ? { value: this.parts.views.of(object) } : { refusal: absence(id) }
  }
}

function absence(id: string): Refusal {
  const causes = 'it was removed, is in an inventory, or does not last and is unknown here'
  return new Refusal('unknown-object', `No object ${id} is found in the world: ${causes}.`)
}

function lineageOf(object: LiveObject): LiveObject[] {
  return object.parent ? [...lineageOf(object.parent), object] : [object]
}
