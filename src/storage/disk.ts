// What a peer keeps of a world, in a database. Each value carries a checksum, and each write a tally, which is
// their sum, since LevelDB skips a damaged stretch of its log without a word.
import { sha256 } from '@noble/hashes/sha2.js'
import { Reader, Writer } from '../../overlay/index.js'
import { VorldError } from '../api/errors.js'
import { ignore } from '../async/signals.js'

/** Format 1 has the same checksums and opens as it is. The world rewrites its keys, so the first write shuts version 0.1 out. */
const FORMAT = 2
/** Its value begins with the format, in every version. The world's own keys are printable. */
const TALLY_KEY = '\0'
const CHECKSUM_BYTES = 4

type Changes = ReadonlyMap<string, Uint8Array | undefined>

export interface Database {
  /** Everything, in order of keys. */
  read(): Promise<Array<[key: string, value: Uint8Array]>>
  /** All or nothing, and synced. */
  write(changes: Changes): Promise<void>
  close(): Promise<void>
}

export interface OpenDisk {
  readonly isLasting: boolean
  /** These two are as in `Disk`. */
  readonly isHome?: boolean
  readonly outlastsKey?: boolean
  /** Hands over all that the disk held when it was opened, once. */
  takeStored(): Map<string, Uint8Array>
  /** All or nothing, and synced. Rejects with a `VorldError`. One at a time. */
  write(changes: Changes): Promise<void>
  /** Waits for a write that is under way. */
  close(): Promise<void>
}

export interface Contents {
  values: Map<string, Uint8Array>
  checksums: Map<string, number>
}

export function noDisk(): OpenDisk {
  return { isLasting: false, takeStored: () => new Map(), write: async () => {}, close: async () => {} }
}

/** A commit writes dozens of small values, and Node hashes one in a third of the time. */
const nodeHash = globalThis.process?.getBuiltinModule?.('node:crypto').hash
const encoder = new TextEncoder()
let hashed = new Uint8Array(0)

function checksumOf(key: string, value: Uint8Array): number {
  const most = 3 * key.length + 1 + value.length
  if (hashed.length < most) hashed = new Uint8Array(2 * most)
  const { written } = encoder.encodeInto(`${key}\n`, hashed)
  hashed.set(value, written)
  const input = hashed.subarray(0, written + value.length)
  if (!nodeHash) return checksumIn(sha256(input))
  const digest = nodeHash('sha256', input, 'binary')
  return [3, 2, 1, 0].reduce((sum, at) => (sum << 8) | digest.charCodeAt(at), 0)
}

function withChecksum(key: string, value: Uint8Array): Uint8Array {
  const writer = new Writer(CHECKSUM_BYTES + value.length)
  writer.u32(checksumOf(key, value))
  writer.raw(value)
  return writer.bytes
}

const checksumIn = (bytes: Uint8Array): number => new Reader(bytes).i32()
const sumOf = (checksums: Map<string, number>): number => [...checksums.values()].reduce((a, b) => (a + b) | 0, 0)

function tallyOf(sum: number, format = FORMAT): Uint8Array {
  const writer = new Writer(5)
  writer.u8(format)
  writer.u32(sum)
  return writer.view()
}

export function damaged(source: string, cause: unknown): VorldError {
  const remedy = 'restore it from a backup, or remove it to fetch the world from its other keepers'
  return new VorldError('data-damaged', `The database ${source} is damaged; ${remedy}.`, { cause })
}

/** Names the cause of a failure to read or write `what`, which begins a sentence. */
export function storageError(what: string, error: unknown): VorldError {
  if (error instanceof VorldError) return error
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error
  const why = cause instanceof Error ? cause.message || cause.name : String(cause)
  // LevelDB passes on only the system's text, and no code.
  return /no space left|not enough space|quota ?exceeded|file too large/i.test(String(cause))
    ? new VorldError('full', `${what} cannot be written, since the disk is full (${why}).`, { cause })
    : new VorldError('data-unusable', `${what} cannot be used (${why}).`, { cause })
}

/** Reads and checks everything. `source` names the database, for messages. */
export async function readContents(database: Database, source: string): Promise<Contents> {
  const contents: Contents = { values: new Map(), checksums: new Map() }
  let tally: Uint8Array | undefined
  // In order of keys, so the format is known before any value that another format may check otherwise.
  for (const [key, bytes] of await database.read()) {
    const value = new Uint8Array(bytes.subarray(CHECKSUM_BYTES))
    if (bytes.length < CHECKSUM_BYTES || checksumIn(bytes) !== checksumOf(key, value)) {
      throw damaged(source, new Error('a wrong checksum'))
    }
    if (key !== TALLY_KEY) {
      contents.values.set(key, value)
      contents.checksums.set(key, checksumIn(bytes))
    } else if (value[0] > FORMAT) {
      throw new VorldError('version', `A newer version of Vorld wrote the database ${source}; upgrade to open it.`)
    } else tally = value
  }
  const sum = sumOf(contents.checksums)
  const isWhole = tally ? tally[0] > 0 && tally.join() === tallyOf(sum, tally[0]).join() : contents.values.size === 0
  if (!isWhole) throw damaged(source, new Error('values are missing'))
  return contents
}

/** `open` is called now, and again after each failure: LevelDB would append to a torn log, and lose what follows. */
export async function createDisk(open: () => Promise<Database>, source: string, known?: Contents): Promise<OpenDisk> {
  let database: Database | undefined = await open()
  const shut = async (): Promise<void> => {
    await database?.close().catch(ignore)
    database = undefined
  }
  const fail = async (error: unknown): Promise<never> => {
    await shut()
    throw storageError(`The database ${source}`, error)
  }
  const { checksums, values } = known ?? (await readContents(database, source).catch(fail))
  let stored: Map<string, Uint8Array> | undefined = values
  let sum = sumOf(checksums)
  /** A write that failed may have landed all the same, so the tally holds only if the next one repeats it. */
  const unwritten = new Map<string, Uint8Array | undefined>()
  let writing: Promise<unknown> = Promise.resolve()
  let isClosed = false

  async function write(changes: Changes): Promise<void> {
    if (isClosed) throw new VorldError('left', 'This peer has left the world.')
    for (const [key, value] of changes) {
      const bytes = value && withChecksum(key, value)
      sum = (sum - (checksums.get(key) ?? 0) + (bytes ? checksumIn(bytes) : 0)) | 0
      if (bytes) checksums.set(key, checksumIn(bytes))
      else checksums.delete(key)
      unwritten.set(key, bytes)
    }
    unwritten.set(TALLY_KEY, withChecksum(TALLY_KEY, tallyOf(sum)))
    database ??= await open()
    await database.write(unwritten)
    unwritten.clear()
  }

  return {
    isLasting: true,
    takeStored() {
      const taken = stored ?? new Map()
      stored = undefined
      return taken
    },
    write(changes) {
      const written = write(changes).catch(fail)
      writing = written.catch(ignore)
      return written
    },
    close() {
      isClosed = true
      return writing.then(shut)
    }
  }
}
