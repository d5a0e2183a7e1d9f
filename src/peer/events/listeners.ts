// A peer's listeners.
import type { PeerEvents } from '../../api/types.js'
import { checkFunction, refuse } from '../../api/checks.js'

type Name = keyof PeerEvents
const NAMES: Name[] = [
  'enter',
  'move',
  'leave',
  'props',
  'chat',
  'message',
  'add',
  'change',
  'remove',
  'event',
  'lost',
  'error',
  'warning',
  'cheat',
  'storage',
  'ledger',
  'revise',
  'ground',
  'expelled',
  'rendezvous'
]

export class Events {
  /** Wrapped, so that one function added twice is two listeners. */
  private readonly listeners = new Map(NAMES.map(name => [name, new Set<{ call(event: never): unknown }>()]))

  on<N extends Name>(name: N, listener: (event: PeerEvents[N]) => void): () => void {
    const set = this.listeners.get(name) ?? refuse('The event', `one of ${NAMES.join(', ')}`, name)
    checkFunction('The listener', listener)
    const entry = { call: listener }
    set.add(entry)
    return () => void set.delete(entry)
  }

  emit<N extends Name>(name: N, event: PeerEvents[N]): void {
    const report = (error: unknown): void => console.error(`A listener for "${name}" threw:`, error)
    const set = this.listeners.get(name)!
    for (const entry of Array.from(set)) {
      try {
        const result = set.has(entry) ? entry.call(event as never) : undefined
        if (result instanceof Promise) result.catch(report)
      } catch (error) {
        report(error)
      }
    }
  }

  /** Whether any of them has a listener. */
  isHeard(...names: Name[]): boolean {
    return names.some(name => this.listeners.get(name)?.size)
  }

  clear(): void {
    for (const set of this.listeners.values()) set.clear()
  }
}
