// What one router hands to another's stream in one write, and how many bytes that is in gossipsub's protobuf.

export interface Rpc {
  subscriptions?: Array<{ topic: string; subscribe: boolean }>
  message?: { readonly topic: string; readonly data: Uint8Array }
}

const BOOLEAN_BYTES = 2

/** Gossipsub encodes each subscription by itself. */
export function bytesOf({ subscriptions = [], message }: Rpc): number {
  const bytes = message ? framed(field(message.data.length) + text(message.topic)) : 0
  return subscriptions.reduce((sum, { topic }) => sum + framed(BOOLEAN_BYTES + text(topic)), bytes)
}

/** An RPC of one field, with the length that precedes it on the stream. */
function framed(bytes: number): number {
  return varint(field(bytes)) + field(bytes)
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
