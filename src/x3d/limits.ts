// Bounds on reading X3D. Those on the scene that it becomes are in ../world/limits.ts.

/** A file with all that it inlines, unpacked. */
export const MAX_BYTES = 64 << 20
export const MAX_INLINES = 1000
/** Elements in the files, and again once each USE is spelt out. */
export const MAX_NODES = 500_000
export const MAX_NESTING = 200
/** Of all shapes' faces, once each USE and each key of a changing shape is spelt out. */
export const MAX_CORNERS = 3_000_000
/** A changing shape with more keys is resampled. */
export const MAX_SHAPE_KEYS = 24
/** Beyond so many objects, further primitives join a model, and further still nodes lose their names. */
export const MAX_PLAIN_OBJECTS = 4000
export const MAX_WARNINGS = 100
