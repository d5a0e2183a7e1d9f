/** Entities that a gateway follows at once. */
export const MAX_ENTITIES = 50_000
/** Of those, objects in the world at once. Each has up to two parts, within what others hold of one person. */
export const MAX_SHOWN = 5000
/** Articulations that are carried for one entity. */
export const MAX_PARTS = 64
/** The nearest avatars and objects that go out as entities. */
export const MAX_EXPORTS = 4000
/** Shots, detonations and collisions that are shown, and those that go out. */
export const INCIDENTS = { burst: 200, perSecond: 100 }
/** Each is stored for good. */
export const CRATERS = { burst: 50, perSecond: 10 }
export const MAX_RECORDING_BYTES = 1 << 30
