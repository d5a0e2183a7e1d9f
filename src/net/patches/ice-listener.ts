// Patches node-datachannel 0.33.4, whose `stop` reads a flag that it never set. It often frees a listener whose socket
// lives on, and the next STUN request meets freed memory. So no listener is stopped before the process exits, and they
// run in a thread that does not keep the process alive.
import { once } from 'node:events'
import { isIPv6, type AddressInfo } from 'node:net'
import { MessageChannel, Worker } from 'node:worker_threads'
import type { StunOrder, StunRequest } from './ice-listener-thread.js'

/** It serves as the ICE password too, and the native code aborts on one that RFC 8445 does not allow. */
const UFRAG = /^[a-zA-Z0-9+/]{22,256}$/
const STOP_MS = 5000

interface StunServer {
  address(): AddressInfo
  close(): Promise<void>
}

const muted = new Set<string>()
let thread: { worker: Worker; failed: Promise<never> } | undefined

function startThread(): NonNullable<typeof thread> {
  const stopped = new Int32Array(new SharedArrayBuffer(4))
  const worker = new Worker(new URL('./ice-listener-thread.js', import.meta.url), { execArgv: [], workerData: stopped })
  worker.unref()
  // A listener that is left to the thread's end may abort the process.
  process.once('exit', () => {
    worker.postMessage('exit')
    Atomics.wait(stopped, 0, 0, STOP_MS)
  })
  return { worker, failed: new Promise((_, reject) => worker.on('error', reject)) }
}

/** Whether this process still holds the port for a peer that has left, so that another may have it. */
export const isMuted = (host: string, port: number): boolean => muted.has(`${host} ${port}`)

/** All such ports. */
export const mutedPorts = (): number[] => [...muted].map(where => Number(where.split(' ')[1]))

export async function listenForStun(
  host: string,
  port: number,
  hear: (request: StunRequest) => void
): Promise<StunServer> {
  // The addon binds its classes to the first thread that loads it, which must be this one.
  await import('@libp2p/webrtc')
  const { worker, failed } = (thread ??= startThread())
  muted.delete(`${host} ${port}`)
  const { port1: inbox, port2: channel } = new MessageChannel()
  worker.postMessage({ host, port, channel } satisfies StunOrder, [channel])
  const [error] = (await Promise.race([once(inbox, 'message'), failed])) as [Error | null]
  if (error) {
    inbox.close()
    throw error
  }
  inbox.on('message', (request: StunRequest) => UFRAG.test(request.ufrag) && hear(request))
  return {
    address: () => ({ address: host, family: isIPv6(host) ? 'IPv6' : 'IPv4', port }),
    async close() {
      inbox.close()
      muted.add(`${host} ${port}`)
    }
  }
}
