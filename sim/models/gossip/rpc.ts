// What one router writes to another, and how many bytes that is in gossipsub's protobuf.
import { MESH } from '../../../src/world/replication/mesh.js'

export interface Message {
  readonly id: number
  readonly topic: string
  readonly data: Uint8Array
}

export interface Rpc {
  subscriptions?: Array<{ topic: string; subscribe: boolean }>
  messages?: Message[]
  ihave?: Array<{ topic: string; ids: readonly number[] }>
  iwant?: number[]
  graft?: string[]
  prune?: Array<{ topic: string; backoffMs: number }>
}

const BOOLEAN_BYTES = 2
const ID_BYTES = field(MESH.idBytes)

/** With the length that precedes it on the stream. */
export function bytesOf({ subscriptions, messages, ihave, iwant, graft, prune }: Rpc): number {
  const control =
    repeated(ihave, ({ topic, ids }) => text(topic) + ids.length * ID_BYTES) +
    (iwant?.length ? field(iwant.length * ID_BYTES) : 0) +
    repeated(graft, text) +
    repeated(prune, ({ topic, backoffMs }) => text(topic) + 1 + varint(backoffMs / 1000))
  const body =
    repeated(subscriptions, ({ topic }) => BOOLEAN_BYTES + text(topic)) +
    repeated(messages, ({ topic, data }) => field(data.length) + text(topic)) +
    (control > 0 ? field(control) : 0)
  return varint(body) + body
}

function repeated<T>(items: readonly T[] | undefined, sizeOf: (item: T) => number): number {
  return items?.reduce((sum, item) => sum + field(sizeOf(item)), 0) ?? 0
}

function text(topic: string): number {
  return field(Buffer.byteLength(topic))
}

/** A protobuf tag, a length, and that many bytes. */
function field(bytes: number): number {
  return 1 + varint(bytes) + bytes
}

function varint(value: number): number {
  return Math.max(1, Math.ceil((32 - Math.clz32(value)) / 7))
}
