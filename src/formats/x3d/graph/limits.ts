// Bounds on reading X3D. Those on the scene that it becomes are in src/model/limits.ts.

/** A file with all that it inlines, unpacked. */
export const MAX_BYTES = 64 << 20
/** Inlined, or holding prototypes. */
export const MAX_FILES = 1000
/** Elements in a file, and again once prototypes and Inlines are spelt out. */
export const MAX_NODES = 500_000
/** Groups' and shapes' children, once each USE is spelt out too. */
export const MAX_VISITS = 1_500_000
export const MAX_NESTING = 200
/** Of all fields, once prototypes and Inlines are spelt out. */
export const MAX_CHARACTERS = 128 << 20
/** Instances within the bodies of others. */
export const MAX_PROTO_DEPTH = 32
/** Routes and IS connections, counted once for each source whose events they carry. */
export const MAX_HOPS = 500_000
/** Of all shapes' faces, once each USE and each key of a changing shape is spelt out. */
export const MAX_CORNERS = 3_000_000
/** A changing shape with more keys is resampled. */
export const MAX_SHAPE_KEYS = 24
/** Beyond so many objects, further primitives join a model, and further still nodes lose their names. */
export const MAX_PLAIN_OBJECTS = 4000
export const MAX_WARNINGS = 100
