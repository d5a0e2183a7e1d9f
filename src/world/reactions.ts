// What the other parts do when an object changes, or an event is delivered.
import type { EventRecord, Title, Update } from '../wire/records.js'
import type { LiveObject } from './objects/live-object.js'
import type { Listener } from './objects/needs.js'
import type { Tile } from './objects/tile.js'
import type { Wiring } from './wiring.js'

export class Reactions implements Listener {
  /** Objects whose records have changed since the parts last looked. */
  private readonly changed = new Set<LiveObject>()

  constructor(private readonly wiring: Wiring) {}

  get isIdle(): boolean {
    return this.changed.size === 0
  }

  touched(object: LiveObject): void {
    this.changed.add(object)
  }

  merging(object: LiveObject, record: Update): () => void {
    const { waker, archiver, motionReceiver } = this.wiring
    const { anchor, placeBasis } = object
    const unsettled = waker.unsettledBy(object, record)
    return () => {
      waker.disturb(unsettled)
      this.touched(object)
      if (record.kind === 'state') archiver.noteState(object, record)
      if (object.removal) return
      motionReceiver.dropOutdated(object)
      if (object.placeBasis === placeBasis) return
      motionReceiver.placed(object, anchor, placeBasis)
      this.wiring.authority.placed(object)
    }
  }

  vacated(tile: Tile): void {
    this.wiring.antiEntropy.noteRepaired(tile)
  }

  disputed(title: Title): void {
    this.wiring.disputes.raise(title)
  }

  reset(object: LiveObject): void {
    this.wiring.tracks.delete(object)
  }

  happened(event: EventRecord): void {
    const { store, views, host, avatar } = this.wiring
    const object = store.objects.get(event.id)
    if (!object || !views.sees(object)) return
    const { id, name, data, isOfBehaviour, person: sender } = event
    // An application speaks only for its own person.
    const by = isOfBehaviour || event.by?.split('.')[0] === sender ? event.by : sender
    host.event({ object: id, name, data, by, isOfBehaviour, sender })
    avatar.obey(event, object)
  }

  /** For a peer that has only just been given its scene, which nothing bars or runs yet. */
  clear(): void {
    this.changed.clear()
  }

  run(): void {
    const { store, decrees, plots, leases, authority, motionReceiver, terrain } = this.wiring
    for (const object of this.changed) {
      this.changed.delete(object)
      if (store.objects.get(object.id) === object) {
        store.bar(object, decrees.bars(object) || plots.bars(object))
        plots.notice(object)
        if (object.isLayer && terrain) terrain.notice(object)
        else if (object.isLayer) this.wiring.host.loadTerrain()
      }
      // Leases come first, since they may bring back what a hand would take for gone.
      leases.reconcile(object)
      authority.reconcile(object)
      motionReceiver.follow(object)
      if (object.isDead) object.children.forEach(child => this.touched(child))
    }
  }
}
