// Makes objects again from their descriptions, wired as they were.
import type { Described, ObjectOptions, Peer, WorldObject } from '../../src/browser.js'

/** The prefix of a wire's target that is a name rather than an id. */
export const BY_NAME = './'

type Wire = NonNullable<ObjectOptions['on']>[string][number]

export const wiresOf = ({ options }: Described): Wire[] => Object.values(options.on ?? {}).flat()

/**
 * Resolves to the copies, by the ids of their originals. An object whose parent is not among them stands on its own.
 * `outside` finds the target of a wire that leads to none of them. If one is refused, none stays.
 */
export async function spawnCopies(
  peer: Pick<Peer, 'spawn'>,
  described: readonly Described[],
  outside: (id: string) => WorldObject | undefined
): Promise<Map<string, WorldObject>> {
  const originals = new Map(described.map(({ id, options }) => [id, structuredClone(options)]))
  const copies = new Map<string, WorldObject>()
  const isMade = (id = ''): boolean => copies.has(id) || !originals.has(id)
  const targetOf = (tell: string): string | undefined => {
    if (tell.startsWith(BY_NAME)) return tell
    if (!originals.has(tell)) return outside(tell)?.id
    return copies.get(tell)?.id ?? BY_NAME + originals.get(tell)!.name
  }
  const copy = async ({ id }: Described): Promise<void> => {
    const options = originals.get(id)!
    for (const [event, wires] of Object.entries(options.on ?? {}))
      options.on![event] = wires.map(wire => ({ ...wire, tell: targetOf(wire.tell) ?? '' })).filter(({ tell }) => tell)
    copies.set(id, await peer.spawn({ ...options, parent: copies.get(options.parent ?? '')?.id }))
  }
  while (copies.size < originals.size) {
    const next = described.filter(({ id, options }) => !copies.has(id) && isMade(options.parent))
    // A wire needs its target's id. Only a scene's wires can form a loop, and those can go by name.
    const ready = next.filter(one => wiresOf(one).every(({ tell }) => isMade(tell)))
    const outcomes = await Promise.allSettled((ready.length > 0 ? ready : next).map(copy))
    const refused = outcomes.find(outcome => outcome.status === 'rejected')
    if (!refused) continue
    await Promise.allSettled([...copies.values()].filter(({ parent }) => parent === null).map(root => root.remove()))
    throw refused.reason
  }
  return copies
}
