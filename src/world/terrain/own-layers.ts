// Finds the layer that this device writes on. It keeps to one for each patch, across restarts, so that the cost of land
// does not grow with visits; and no other device writes on that, so that no stroke overwrites another.
import { isObjectKey } from '../../keepers/disk/item-keys.js'
import { regionOf, rootKey } from '../../keepers/disk/object-keys.js'
import { LAYER_NAME } from '../../model/land.js'
import { ensure } from '../../model/lists.js'
import { tooLarge } from '../../model/refusal.js'
import { idFrom } from '../../wire/ids.js'
import type { Definition } from '../../wire/records.js'
import { homeRange, startOf } from '../../wire/ring.js'
import type { LiveObject } from '../objects/live-object.js'
import { MAX_DEVICES } from './limits.js'
import type { Needs } from './needs.js'
import type { Patch } from './patch.js'
import type { Patches } from './patches.js'
import type { Standing } from './standing.js'

export class OwnLayers {
  private readonly device: string
  /** For each region that this peer has written in: this device's layers there, which its disk keeps. */
  private readonly byRegion = new Map<string, Definition[]>()

  constructor(
    private readonly parts: Needs<'store' | 'editor' | 'restorer' | 'keepers' | 'peerKey'>,
    private readonly patches: Patches,
    private readonly standing: Standing
  ) {
    const { keepers, peerKey } = parts
    // A folder goes by its key, since a copy has the same volume but is given a key of its own.
    this.device = keepers.options.disk.outlastsKey ? `volume ${keepers.volume}` : idFrom(peerKey)
  }

  /** Undefined if it must begin one. Throws a `Refusal` if it may not. */
  find(patch: Patch): LiveObject | undefined {
    this.fetch(patch)
    const all = this.standing.layersOn(patch).flatMap(({ layer }) => (layer.owner === this.parts.person ? layer : []))
    const layer = all.find(({ definition }) => this.isOwn(definition))
    if (!layer && all.length >= MAX_DEVICES)
      throw tooLarge(`This person has changed this land from ${MAX_DEVICES} other devices; use one of those.`)
    return layer && this.held(layer)
  }

  begin(patch: Patch): LiveObject {
    const props = { device: this.device }
    const layer = this.parts.editor.spawn({ name: LAYER_NAME, shape: 'none', position: patch.centre, props })
    this.storedIn(this.regionOf(patch)).push(layer.definition)
    return layer
  }

  /** As it is now. The store may have dropped this copy, and later ones. */
  held({ id, proofs, home }: LiveObject): LiveObject {
    const { store, now } = this.parts
    const layer = store.objects.get(id) ?? this.read(regionOf(home), id) ?? store.absorb(id, proofs, () => now).object
    if (!layer) throw tooLarge('There are too many objects around to change the land.')
    return layer
  }

  /** After a restart, or far away, only the disk may have it. */
  private fetch(patch: Patch): void {
    const region = this.regionOf(patch)
    for (const { id, blueprint } of this.storedIn(region)) {
      if (String(blueprint.position) !== String(patch.centre) || patch.layers.has(id)) continue
      const layer = this.read(region, id)
      if (layer?.isLayer) this.patches.notice(layer)
    }
    this.patches.settle()
  }

  private read(region: string, id: string): LiveObject | undefined {
    const { keepers, restorer, store } = this.parts
    const item = keepers.items.get(rootKey(region, id))
    if (item) restorer.adoptItems([item])
    return store.objects.get(id)
  }

  private storedIn(region: string): Definition[] {
    const { items, archive } = this.parts.keepers
    return ensure(this.byRegion, region, () =>
      items
        .within(homeRange(startOf(region)))
        .flatMap(item => (item.isOwn && isObjectKey(item.key) && archive.definitionIn(item)) || [])
        .filter(definition => this.isOwn(definition))
    )
  }

  private isOwn({ person, blueprint }: Definition): boolean {
    return person === this.parts.person && blueprint.props?.device === this.device
  }

  private regionOf({ centre }: Patch): string {
    return regionOf(this.parts.store.tileIdOf(centre, 0))
  }
}
