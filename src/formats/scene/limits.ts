// Bounds on reading a scene. Those on the scene itself are in src/model/limits.ts.

/** A scene's files together: room for the largest scene, indented and commented. */
export const MAX_FILE_BYTES = 4 * 1_048_576
export const MAX_FILES = 256
/** Words, numbers and punctuation in one file. The largest scene has about half as many. */
export const MAX_TOKENS = 500_000
/** Levels of lists and maps. A generation of objects takes two. */
export const MAX_NESTING = 80
/** Values, and their characters, once aliases and parts are spelt out. */
export const MAX_VALUES = 1_000_000
export const MAX_CHARACTERS = 16_000_000
/** Parts within parts. */
export const MAX_PART_DEPTH = 16
/** Reading stops after so many. */
export const MAX_MISTAKES = 100
export const MAX_MODELS = 256
/** As they are stored, all together. */
export const MAX_MODEL_BYTES = 64 << 20
