import { fstatSync } from 'node:fs'
import { Socket, type OnReadOpts } from 'node:net'
import type { Readable } from 'node:stream'

const CHUNK_BYTES = 65_536

/** Standard input. From a pipe, its chunks skip the stream's queue, which costs as much as a small call. */
export function standardInput(): Readable {
  const stats = fstatSync(0)
  if (process.platform === 'win32' || !(stats.isFIFO() || stats.isSocket())) return process.stdin
  const onread: OnReadOpts = {
    buffer: Buffer.allocUnsafe(CHUNK_BYTES),
    callback: (length, buffer) => socket.emit('data', Buffer.from(buffer.subarray(0, length))) && !socket.isPaused()
  }
  const options = { fd: 0, readable: true, writable: false, onread }
  const socket: Socket = new Socket(options)
  return socket
}
