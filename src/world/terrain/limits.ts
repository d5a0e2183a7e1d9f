// Bounds that users meet when they change the land.

/** Metres. A smaller brush could miss every point of the grid. */
export const MIN_RADIUS = 1
export const MAX_RADIUS = 32
/** Metres above or below the scene's own ground. */
export const MAX_RISE = 100
/** Metres that one layer adds to a point, either way. A level can still make up for all layers together. */
export const MAX_LAYER_RISE = 300
export const MAX_UNDO = 50
/** A stroke that continues over more patches than this is undone in parts. */
export const MAX_STEP_PATCHES = 1024
/** Layers that count on one patch. */
export const MAX_LAYERS = 512
/** A person's devices that may each begin a layer on one patch. */
export const MAX_DEVICES = 32
/** More than that, since devices that cannot see each other's layers each begin one. */
export const MAX_LAYERS_PER_PERSON = 2 * MAX_DEVICES
