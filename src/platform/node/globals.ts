// libp2p expects two things that Node 20 lacks.
import { WebSocket } from 'ws'
import { ignore } from '../../async/signals.js'

/** A browser's WebSocket reports an error and goes on; that of `ws` throws unless someone listens. */
class QuietWebSocket extends WebSocket {
  constructor(url: string) {
    super(url)
    this.on('error', ignore)
  }
}

function withResolvers<T>(): PromiseWithResolvers<T> {
  const parts = {} as PromiseWithResolvers<T>
  parts.promise = new Promise<T>((resolve, reject) => Object.assign(parts, { resolve, reject }))
  return parts
}

function fillIn(target: object, name: string, value: unknown): void {
  if (!(name in target)) Object.defineProperty(target, name, { value, writable: true, configurable: true })
}

export function fillInGlobals(): void {
  fillIn(Promise, 'withResolvers', withResolvers)
  fillIn(globalThis, 'WebSocket', QuietWebSocket)
}
