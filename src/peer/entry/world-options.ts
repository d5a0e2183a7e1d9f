// The options that found a world, and which of them a revision can change.
import { MAX_AOI, MAX_SPEED_LIMIT, MIN_AOI, MIN_SPEED_LIMIT } from '../../../overlay/index.js'
import { checkKeys, checkNumber, checkSwitches, checkText, isPlainObject, refuse } from '../../api/checks.js'
import type { World, WorldOptions } from '../../api/types.js'
import { BUILT_IN_SCENES, EMPTY, type Definition } from '../../identity/definition.js'

export const WORLD_KEYS = ['scene', 'aoi', 'maxSpeed', 'teleports', 'private', 'keepers'] as const

export function checkWorld(world: WorldOptions): void {
  checkKeys('The world option', world, WORLD_KEYS)
  checkSwitches({ teleports: world.teleports, private: world.private })
  const { scene, aoi, maxSpeed, keepers } = world
  if (keepers !== undefined && !['named', 'anyone'].includes(keepers)) refuse('keepers', '"named" or "anyone"', keepers)
  if (aoi !== undefined) checkNumber('The radius of interest (aoi)', aoi, MIN_AOI, MAX_AOI)
  if (maxSpeed !== undefined) checkNumber('The speed limit', maxSpeed, MIN_SPEED_LIMIT, MAX_SPEED_LIMIT)
  if (typeof scene === 'string') checkText('The scene', scene)
  else if (scene !== undefined && !isPlainObject(scene))
    refuse('The scene', 'a name, text, a plain object or files by path', scene)
}

/** Whether `scene` names a built-in scene that this world has not. */
export function isAnotherWorld({ world, first }: Definition, { scene }: WorldOptions): boolean {
  const isBuiltIn = typeof scene === 'string' && [...BUILT_IN_SCENES, EMPTY.name].includes(scene)
  return isBuiltIn && scene !== world.scene && scene !== first?.world.scene
}

/** The first that differs, of those that no revision can change. */
export function changedRule(world: World, wanted: WorldOptions): string | undefined {
  return (['aoi', 'private', 'keepers'] as const).find(rule => (wanted[rule] ?? world[rule]) !== world[rule])
}
