// A peer's listeners.
import type { PeerEvents } from '../../api/types.js'
import { checkFunction, refuse } from '../../api/checks.js'

type Name = keyof PeerEvents
const NAMES: Name[] = [
  'enter',
  'move',
  'leave',
  'chat',
  'message',
  'add',
  'change',
  'remove',
  'event',
  'lost',
  'cheat',
  'storage',
  'ledger'
]

export interface Events {
  on: <N extends Name>(name: N, listener: (event: PeerEvents[N]) => void) => () => void
  emit: <N extends Name>(name: N, event: PeerEvents[N]) => void
  isHeard(name: Name): boolean
  clear(): void
}

export function createEvents(): Events {
  // Wrapped, so that one function added twice is two listeners.
  const listeners = new Map(NAMES.map(name => [name, new Set<{ call(event: never): unknown }>()]))
  return {
    on(name, listener) {
      const set = listeners.get(name) ?? refuse('The event', `one of ${NAMES.join(', ')}`, name)
      checkFunction('The listener', listener)
      const entry = { call: listener }
      set.add(entry)
      return () => void set.delete(entry)
    },
    emit(name, event) {
      const report = (error: unknown): void => console.error(`A listener for "${name}" threw:`, error)
      const set = listeners.get(name) ?? new Set()
      for (const entry of Array.from(set)) {
        try {
          const result = set.has(entry) ? entry.call(event as never) : undefined
          if (result instanceof Promise) result.catch(report)
        } catch (error) {
          report(error)
        }
      }
    },
    isHeard: name => Boolean(listeners.get(name)?.size),
    clear: () => listeners.forEach(set => set.clear())
  }
}
