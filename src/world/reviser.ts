// Brings a running world to a new revision of its scene and rules.
import { hillsOf } from '../model/land.js'
import type { Definition } from '../wire/records.js'
import type { LiveObject } from './objects/live-object.js'
import { definitionsOf } from './objects/scene.js'
import type { Edition } from './types.js'
import type { Wiring } from './wiring.js'

export function revise(wiring: Wiring, { rules, scene, firstScene, seed = 0, revision = 0 }: Edition): void {
  const { store, batcher, neighbours, surroundings, bodies, runner, keepers, founder } = wiring
  const isGroundNew = scene.gravity !== wiring.gravity || scene.land !== wiring.land
  const areDrivesNew = JSON.stringify(scene.drives) !== JSON.stringify(wiring.handed)
  batcher.sign()
  wiring.rules = rules
  wiring.gravity = scene.gravity
  wiring.land = scene.land
  wiring.hills = hillsOf(scene.land, seed)
  wiring.handed = scene.drives
  wiring.sculpting = scene.sculpting ?? true
  wiring.terrain?.outdate()
  neighbours.outdate()

  const definitions = definitionsOf(scene, founder, firstScene)
  const changed = new Set<LiveObject | undefined>()
  for (const definition of definitions) {
    const known = store.objects.get(definition.id)
    const parent = store.objects.get(definition.blueprint.parent ?? '')
    if (!known) store.define(definition, true)
    else if (differs(known, definition) || changed.has(parent) || (areDrivesNew && known.state)) {
      changed.add(known)
      redefine(wiring, known, definition)
    } else known.redefine(definition, parent)
  }
  const ids = new Set(definitions.map(({ id }) => id))
  for (const object of store.objects.values()) {
    if (!object.isOfScene || ids.has(object.id)) continue
    unsettle(wiring, object)
    store.undefine(object)
  }

  surroundings.noteScenery()
  runner.recast()
  keepers.refiler.refile(revision)
  if (!isGroundNew) return
  bodies.close()
  for (const object of surroundings.solids) if (object.isDynamic) unsettle(wiring, object)
}

function differs({ definition, state }: LiveObject, next: Definition): boolean {
  const essence = ({ blueprint, zone, revised }: Definition): string =>
    JSON.stringify([blueprint, zone, revised?.isRetired ?? false])
  // Its state may have come from a peer that had the revision first.
  return essence(definition) !== essence(next) || (!definition.revised && state?.memory.placement !== undefined)
}

/** With the parts that people have added to it. The scene's own follow in their turn. */
function redefine(wiring: Wiring, object: LiveObject, definition: Definition): void {
  const { store, views, tracks, authority, bodies } = wiring
  const { anchor, blueprint } = object
  unsettle(wiring, object)
  store.redefine(object, definition)
  views.forget(object)
  bodies.forget(object)
  unsettle(wiring, object)
  const isStopped = (blueprint.moves || blueprint.body === 'dynamic') && !object.blueprint.moves && !object.isDynamic
  if (isStopped || JSON.stringify(anchor) !== JSON.stringify(object.anchor)) {
    tracks.delete(object)
    authority.placed(object)
  }
  for (const part of object.children.filter(({ isOfScene }) => !isOfScene)) {
    if (object.mayHave(part.definition)) redefine(wiring, part, part.definition)
    else store.undefine(part)
  }
}

/** Wakes the bodies that lean on it. As for an edit, that is up to its tile's root. */
function unsettle({ waker, interest }: Wiring, object: LiveObject): void {
  if (object.blueprint.body && interest.of(object.tile).isRoot) waker.wakeAround(object)
}
