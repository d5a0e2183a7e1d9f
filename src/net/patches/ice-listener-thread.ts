// Patches node-datachannel 0.33.4: the thread of ice-listener.ts. It holds the UDP ports of WebRTC-direct until the
// process ends, and passes on their STUN requests.
import { createRequire } from 'node:module'
import { parentPort, workerData, type MessagePort } from 'node:worker_threads'

export interface StunOrder {
  host: string
  port: number
  /** Gets null or an error first, and then each request. */
  channel: MessagePort
}

export interface StunRequest {
  ufrag: string
  host: string
  port: number
}

interface Listener {
  onUnhandledStunRequest(hear: (request: StunRequest) => void): void
  stop(): void
}

// It must be the very copy that libp2p uses, since its connections share these sockets.
const { IceUdpMuxListener } = createRequire(import.meta.url)('node-datachannel') as {
  IceUdpMuxListener: new (port: number, host: string) => Listener
}
/** By host and port. Collecting a listener would stop it. */
const held = new Map<string, { listener: Listener; channel: MessagePort }>()

function stopAll(): void {
  const stopped = workerData as Int32Array
  for (const { listener } of held.values()) listener.stop()
  Atomics.store(stopped, 0, 1)
  Atomics.notify(stopped, 0)
}

function listen({ host, port, channel }: StunOrder): void {
  try {
    const where = `${host} ${port}`
    const earlier = held.get(where)
    const listener = earlier?.listener ?? new IceUdpMuxListener(port, host)
    held.set(where, { listener, channel })
    if (!earlier) listener.onUnhandledStunRequest(request => held.get(where)?.channel.postMessage(request))
    channel.postMessage(null)
  } catch (error) {
    channel.postMessage(error)
  }
}

parentPort?.on('message', (order: StunOrder | 'exit') => (order === 'exit' ? stopAll() : listen(order)))
