// Bounds that users meet. Numbers that only tune stand beside their use.

/** Objects that one peer holds at once, beside those of the scene. */
export const MAX_OBJECTS = 50_000
/** Of those, made by any one person. */
export const MAX_OBJECTS_PER_PERSON = 20_000
/** Objects that one peer follows at any distance. */
export const MAX_FOLLOWED = 256
export const MAX_SCENE_OBJECTS = 10_000
/** A scene as JSON. */
export const MAX_SCENE_BYTES = 1_048_576
/** What revisions have taken out of a scene, and its table of driven properties, each as JSON. */
export const MAX_RETIRED_BYTES = 262_144
export const MAX_DRIVES_BYTES = 32_768
export const MAX_BEHAVIOUR_VERSION = 1_000_000
/** An object's options, or one edit, as JSON. */
export const MAX_RECORD_BYTES = 6000
/** The states of an object's behaviours and the properties that they have set, as JSON. */
export const MAX_STATE_BYTES = 4000
/** The data of a message or an event, as JSON. */
export const MAX_DATA_BYTES = 1024
export const MAX_JSON_DEPTH = 16
/** Properties of one object. Deleted ones count until a purge frees their places. */
export const MAX_PROPS = 256
export const MAX_BEHAVIOURS = 16
/** Characters in the name of a property, behaviour, event or message. */
export const MAX_KEY_LENGTH = 64
export const MAX_OBJECT_NAME_LENGTH = 256
/** Generations of parents. */
export const MAX_DEPTH = 16
/** Metres. */
export const MIN_SIZE = 0.001
export const MAX_SIZE = 10_000
export const MAX_SCALE = 1000
/** Metres a second, or radians. */
export const MAX_OBJECT_SPEED = 10_000
/** Messages that follow from each other through wires. */
export const MAX_CHAIN = 32
/** Calls that await their answer at once. */
export const MAX_PENDING = 20_000
/** Topics that one peer subscribes to at once. */
export const MAX_TOPICS = 24
/** A call is answered by then, one way or the other. */
export const CALL_TIMEOUT_MS = 20_000

/** One message between a peer and a keeper: an object with all its proofs fits. */
export const MAX_STREAM_MESSAGE_BYTES = 4 << 20
/** All the proofs of one object, with those of the objects above it. */
export const MAX_ITEM_BYTES = 3 << 20
/** Streams that one peer has dialled, and those that others have dialled to it. The least recently used is closed. */
export const MAX_DIALLED_STREAMS = 64
export const MAX_ACCEPTED_STREAMS = 192
export const STREAM_IDLE_MS = 90_000
export const DEFAULT_QUOTA_BYTES = 128 << 20
export const MIN_QUOTA_BYTES = 1 << 20
/** Members of a shard, when the world has that many peers. */
export const KEEPERS = 5
/** Records that one transaction reads or writes. A gift takes two. */
export const MAX_TRANSACTION_KEYS = 64
/** Changes of owner in one object's life. */
export const MAX_TRANSFERS = 500
/** Its keys, with their values before and after. */
export const MAX_TRANSACTION_BYTES = 32_000
export const MAX_OPEN_TRANSACTIONS = 1024
/** In one list, and such lists that are read at once. */
export const MAX_TOP_HOLDERS = 100
export const MAX_OPEN_RANKINGS = 16
/** Signed batches that prove one object: one for each field, and one for each owner. */
export const MAX_PROOFS = MAX_PROPS + MAX_TRANSFERS + 16
export const MAX_GUESTS = 32
/** Offers that one person has open; a further one shares a record with the oldest, so only one of them can be taken. */
export const MAX_OFFERS = 16
export const MAX_DECREES = 4096
/** Ten years, for an invite that expires at all. */
export const MAX_INVITE_SECONDS = 315_360_000

/** All levels of one asset. */
export const MAX_ASSET_BYTES = 16 << 20
export const MAX_ASSET_LEVELS = 4
/** Assets that one peer reads at once. */
export const MAX_PULLS = 1024

/** Before a name in a wire: the object of that name in the sender's family, or else the nearest by the same creator. */
export const KIN = './'

/** One saved value as JSON, and the keys of one person. */
export const MAX_SAVED_BYTES = 4000
export const MAX_SAVED_KEYS = 256

export const AVATAR_HEIGHT = 1.8
export const AVATAR_RADIUS = 0.4
/** For this long, followers of a tile keep its events for those who missed them. */
export const LOG_MS = 30_000
