// Objects that depend on one peer wherever it is: those that share its fate, and those that it has pinned.
import type { Address } from '../../messaging/messages.js'
import { groupBy } from '../../model/lists.js'
import { metresTo } from '../../model/maths.js'
import type { Proof } from '../../wire/records.js'
import { FAR, NEAR } from '../objects/interest.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Tile } from '../objects/tile.js'
import { RENEW_MS } from '../replication/failure-detector.js'
import type { Needs } from './needs.js'

/** Two renewals have been missed by then. */
const ABSENT_MS = 6500
/** Renewals go to the root, so a new root waits for the next. */
const ROOT_MS = RENEW_MS + 700

type Parts = Needs<
  'neighbours' | 'runs' | 'authority' | 'hands' | 'editor' | 'store' | 'interest' | 'handoff' | 'failureDetector'
>

export class Leases {
  private readonly tied = new Set<LiveObject>()
  private renewAt = 0

  constructor(private readonly parts: Parts) {}

  isOwn(object: LiveObject): boolean {
    return this.tied.has(object) || this.parts.runs.has(object) || this.parts.hands.has(object)
  }

  tie(object: LiveObject): void {
    this.tied.add(object)
  }

  /** Revives an object that expired because others took this peer for gone, as they do across a partition. */
  reconcile(object: LiveObject): void {
    if (!this.tied.has(object)) return
    if (object.removal || object.parent?.isDead) this.tied.delete(object)
    else if (object.state?.isExpired) this.parts.authority.free(object)
  }

  /** For the objects on a tile that this peer keeps. */
  watch(object: LiveObject): void {
    const { failureDetector, authority, now } = this.parts
    const hasGone = (incarnation: number): boolean =>
      failureDetector.absenceMs(incarnation) >= ABSENT_MS && now - object.tile.rootSince >= ROOT_MS
    if (object.isTied && hasGone(object.definition.incarnation)) authority.expire(object)
    else if (object.state?.mode === 'pinned' && hasGone(object.state.authority)) authority.free(object)
  }

  /** Distant peers with a lease on an object of the proof. They renew it at the root, which sends them its news. */
  farHolders({ records }: Proof, tile: Tile): Address[] {
    const { store, interest, failureDetector, neighbours } = this.parts
    if (!interest.of(tile).isRoot) return []
    const changed = records.flatMap(({ kind, id }) => (kind === 'event' ? [] : (store.objects.get(id) ?? [])))
    const creators = changed.flatMap(tiedIn).map(({ definition }) => definition.incarnation)
    const movers = changed.flatMap(({ state, isInHand }) => (state && isInHand ? state.authority : []))
    return [...new Set([...creators, ...movers])].flatMap(incarnation => {
      const peer = neighbours.peer(incarnation)
      const isServed = peer && (interest.tierOf(peer, tile) !== FAR || interest.partners(tile).includes(peer))
      return isServed ? [] : (failureDetector.addressOf(incarnation) ?? [])
    })
  }

  review(): void {
    const { now, interest, handoff, failureDetector, hands } = this.parts
    if (now < this.renewAt) return
    this.renewAt = now + RENEW_MS - 250
    for (const object of this.tied) this.reconcile(object)
    for (const [tile, objects] of groupBy(new Set([...this.tied, ...hands.objects]), ({ tile }) => tile)) {
      if (!interest.follows(tile)) handoff.renew(tile, objects)
      else if (!this.isSeenByRoot(tile)) failureDetector.answer(tile)
    }
  }

  leave(): void {
    for (const object of this.tied) if (!object.isDead) this.parts.editor.remove(object)
  }

  /** The nearest that this peer knows is surely the root only if anyone nearer would be in sight. */
  private isSeenByRoot(tile: Tile): boolean {
    const { interest, neighbours } = this.parts
    const [root] = interest.of(tile).ranked
    const metres = metresTo(neighbours.self, tile) + metresTo(root, tile)
    return root.links !== undefined && interest.tierOf(root, tile) === NEAR && metres <= neighbours.vicinity.rangeMetres
  }
}

/** It and its descendants, as far as they share their creators' fate. */
function tiedIn(object: LiveObject): LiveObject[] {
  const below = object.children.flatMap(tiedIn)
  return object.isTied ? [object, ...below] : below
}
