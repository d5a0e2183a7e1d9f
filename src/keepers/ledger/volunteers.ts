// Who votes where anyone may. A lost majority is never replaced, so it goes to those most likely to stay or come back.
import type { Configuration } from '../../wire/configurations.js'
import type { Preferences } from '../shards/membership.js'

/** By a volunteer's own rank: Node with a disk comes first, then Node without, and then tabs. */
const RANKS = [0, 1, 2, 4, 3, 5]
const NODE = 4

export function volunteerVoters({ splits }: Configuration): Preferences {
  return {
    // Most of its requests take a round among the voters, which few of the archive's do.
    busyPerSecond: 100,
    rankOf: rank => RANKS[rank] ?? 1,
    // Until the load calls for more shards, the best kind of Node peer keeps the majority, so closing tabs stalls nothing.
    votersAmong(pool, rankOf, isBusy) {
      const best = Math.max(...pool.map(rankOf))
      if (best < NODE || splits > 0 || isBusy) return [...pool]
      const anchors = pool.filter(member => rankOf(member) === best)
      return [...anchors, ...pool.filter(member => !anchors.includes(member))].slice(0, 2 * anchors.length - 1)
    }
  }
}
