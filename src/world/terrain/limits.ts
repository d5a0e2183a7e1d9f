// Bounds that users meet when they change the land.

/** Metres. A smaller brush could miss every point of the grid. */
export const MIN_RADIUS = 1
export const MAX_RADIUS = 32
/** Metres above or below the scene's own ground. */
export const MAX_RISE = 100
export const MAX_UNDO = 50
/** A stroke that continues over more patches than this is undone in parts. */
export const MAX_STEP_PATCHES = 1024
/** Layers that count on one patch. */
export const MAX_LAYERS = 512
/** A person's devices that each get a layer of their own on one patch. Further ones write on those. */
export const MAX_DEVICES = 8
/** More than that, since devices that cannot see each other's layers each begin one. */
export const MAX_LAYERS_PER_PERSON = 2 * MAX_DEVICES
