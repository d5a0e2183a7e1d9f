// Finds wires that would set each other off for ever, or for longer than a world follows them.
import { MAX_CHAIN } from '../../model/limits.js'
import { isBuiltIn } from '../../model/wires.js'
import type { Draft } from './drafts.js'
import { ring, type Mistakes } from './mistakes.js'
import type { Attachments, Wire } from './wires.js'

const ADVICE = 'Remove a wire, or put a timer between two.'

export function checkLoops(wiring: ReadonlyMap<Draft, Wire[]>, attachments: Attachments, mistakes: Mistakes): void {
  const setOffBy = ({ target, message }: Wire): Wire[] => {
    const behaviours = (attachments.get(target) ?? []).map(({ behaviour }) => behaviour).filter(isBuiltIn)
    return (wiring.get(target) ?? []).filter(({ event }) =>
      behaviours.some(({ events }) => Object.hasOwn(events, event) && events[event].includes(message))
    )
  }
  /** For each object and message: the most wires that follow from it. */
  const lengths = new Map<string, number>()
  const chain: string[] = []
  const follow = (wire: Wire): number => {
    const step = `${wire.message} ${wire.target.name}`
    if (chain.includes(step)) {
      const circle = ring(chain.slice(chain.indexOf(step)))
      mistakes.add(wire.place, `These messages cause each other for ever: ${circle}. ${ADVICE}`)
      return 0
    }
    if (chain.length + 1 + (lengths.get(step) ?? 0) > MAX_CHAIN) {
      mistakes.stop(wire.place, `Over ${MAX_CHAIN} messages follow from each other here. ${ADVICE}`)
    }
    if (!lengths.has(step)) {
      chain.push(step)
      const longest = setOffBy(wire).reduce((most, next) => Math.max(most, follow(next)), 0)
      lengths.set(step, longest)
      chain.pop()
    }
    return 1 + (lengths.get(step) ?? 0)
  }
  for (const wires of wiring.values()) wires.forEach(follow)
}
