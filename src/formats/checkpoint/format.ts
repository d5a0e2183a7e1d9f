// A checkpoint file: magic, format, flags, then parts that each follow their length (the world's definition, its secret,
// in format 2 its members and network settings if it has them, the pages, an empty part), three counts, and the
// SHA-256 of all that.
import { createHash } from 'node:crypto'
import { equalBytes, Malformed, Reader, Writer } from '../../../overlay/index.js'
import {
  decodeDefinition,
  isOpenedBy,
  MAX_DEFINITION_BYTES,
  SECRET_BYTES,
  type Definition
} from '../../identity/definition.js'
import { VorldError } from '../../api/errors.js'
import { decodeTicket, encodeTicket, MAX_TICKET_BYTES, type Ticket } from '../../members/grant.js'
import { statementList } from '../../members/statements.js'
import * as s from '../../wire/schema.js'
import type { Page } from '../../world/index.js'

/** Like PNG's, it shows a transfer that took the file for text. */
export const MAGIC = Uint8Array.from(Buffer.from('\x89VORLD\r\n\x1a\n', 'latin1'))
/** Format 1 lacks `members` and `network`, and is still written for a world that has neither. */
const FORMAT = 2
const [INVENTORY, EXPOSED, NETWORK] = [1, 2, 4]
const CHECKSUM_BYTES = 32
/** As much as Node reads at once. */
export const MAX_CHECKPOINT_BYTES = 2 ** 31 - 1

const membersShape = s.struct({ ticket: s.bytes(MAX_TICKET_BYTES), statements: statementList })

export interface Checkpoint {
  scope: 'world' | 'inventory'
  definition: Definition
  /** A private world's. */
  secret?: Uint8Array
  /** A private world's roster, and its writer's invite, by which whoever restores it is a member. */
  members?: { ticket: Ticket; statements: Uint8Array[] }
  /** The network settings, as signed. */
  network?: Uint8Array
  /** Whether the pages may name addresses that a public peer gave. */
  isExposed: boolean
  pages: Page[]
  objects: number
  records: number
}

const checksumOf = (pieces: Uint8Array[]): Uint8Array =>
  pieces.reduce((hash, piece) => hash.update(piece), createHash('sha256')).digest()

function varints(...values: number[]): Uint8Array {
  const writer = new Writer(5 * values.length)
  for (const value of values) writer.varint(value)
  return writer.view()
}

/** The file, in pieces. */
export function encodeCheckpoint(checkpoint: Checkpoint): Uint8Array[] {
  const {
    scope,
    definition,
    secret = new Uint8Array(0),
    members,
    network,
    isExposed,
    pages,
    objects,
    records
  } = checkpoint
  const roster = members ? [s.encode(membersShape, { ...members, ticket: encodeTicket(members.ticket) })] : []
  const settings = network ? [network] : []
  const flags = (scope === 'inventory' ? INVENTORY : 0) | (isExposed ? EXPOSED : 0) | (network ? NETWORK : 0)
  const pieces = [
    MAGIC,
    varints(members || network ? FORMAT : 1, flags),
    ...[definition.bytes, secret, ...roster, ...settings, ...pages].flatMap(part => [varints(part.length), part]),
    varints(0, pages.length, objects, records)
  ]
  return [...pieces, checksumOf(pieces)]
}

/** Enough for `checkHead`. */
export const HEAD_BYTES = 16

/** Throws unless the file begins as a checkpoint of a known format does. */
export function checkHead(bytes: Uint8Array, file: string): void {
  if (!equalBytes(bytes.subarray(0, MAGIC.length), MAGIC)) {
    const isMangled = Buffer.from(bytes.subarray(0, HEAD_BYTES)).includes('VORLD')
    const what =
      bytes.length === 0 ? 'is empty' : isMangled ? 'was cut short, or copied as text' : 'is not a checkpoint'
    throw new VorldError('bad-option', `The file ${file} ${what}; "vorld export" writes one.`)
  }
  if (bytes[MAGIC.length] > FORMAT) {
    throw new VorldError('version', `A newer version of Vorld wrote the checkpoint ${file}; upgrade to restore it.`)
  }
}

/** `file` names it, for messages. */
export function decodeCheckpoint(bytes: Uint8Array, file: string): Checkpoint {
  checkHead(bytes, file)
  try {
    const body = bytes.subarray(0, -CHECKSUM_BYTES)
    if (!equalBytes(checksumOf([body]), bytes.subarray(-CHECKSUM_BYTES))) throw new Malformed('a wrong checksum')
    return parse(new Reader(body.subarray(MAGIC.length)))
  } catch (cause) {
    if (!(cause instanceof Malformed)) throw cause
    const message = `The checkpoint ${file} was cut short or damaged; copy or export it again.`
    throw new VorldError('bad-option', message, { cause })
  }
}

function parse(reader: Reader): Checkpoint {
  const format = reader.varint(FORMAT)
  if (format < 1) throw new Malformed('no such format')
  const flags = reader.varint(INVENTORY | EXPOSED | (format > 1 ? NETWORK : 0))
  const definition = decodeDefinition(reader.sized(MAX_DEFINITION_BYTES))
  const held = reader.sized(SECRET_BYTES)
  const secret = held.length > 0 ? new Uint8Array(held) : undefined
  const read = format > 1 && secret ? s.decode(membersShape, reader.sized(MAX_CHECKPOINT_BYTES)) : undefined
  const members = read && { ticket: decodeTicket(read.ticket, definition.hash), statements: [...read.statements] }
  const network = flags & NETWORK ? new Uint8Array(reader.sized(MAX_CHECKPOINT_BYTES)) : undefined
  const pages: Page[] = []
  for (let page; (page = reader.sized(MAX_CHECKPOINT_BYTES)).length > 0;) pages.push(new Uint8Array(page))
  const [count, objects, records] = [reader.varint(), reader.varint(), reader.varint()]
  if (count !== pages.length || !reader.isDone || !isOpenedBy(definition, secret))
    throw new Malformed('it does not add up')
  const scope = flags & INVENTORY ? 'inventory' : 'world'
  return { scope, definition, secret, members, network, isExposed: Boolean(flags & EXPOSED), pages, objects, records }
}
