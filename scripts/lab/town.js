// A town of real processes, one on each host: what its users see, and what it costs at each host's interface.
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { sizeFor } from '../../dist/sim/index.js'
import { distance } from '../../dist/src/model/maths.js'
import { cpuSecondsOf } from '../rpc-peers.js'
import { addHost } from './internet.js'
import { startMember } from './members.js'
import { SEED } from './score.js'
import { AOI, walkOf } from './walks.js'

/** Until the joins are over, and V8 has compiled what is hot. */
const [WARM_SECONDS, START_SECONDS] = [45, 4]
const WATCH_SECONDS = 60
const hosts = []

export const mean = values => values.reduce((sum, value) => sum + value, 0) / values.length

/** Whole Ethernet frames, acknowledgements included. */
function spentBy({ pid }) {
  const counts = /wan:(.*)/
    .exec(readFileSync(`/proc/${pid}/net/dev`, 'utf8'))[1]
    .trim()
    .split(/\s+/)
    .map(Number)
  return { down: counts[0], up: counts[8], core: cpuSecondsOf(pid), seconds: performance.now() / 1000 }
}

async function watch(users) {
  const errors = []
  for (let second = 0; second < WATCH_SECONDS; second++) {
    const [views] = await Promise.all([Promise.all(users.map(({ ask }) => ask('look'))), sleep(1003)])
    for (const { atMs, peers, own } of views.map((view, own) => ({ ...view, own })).sort((a, b) => a.atMs - b.atMs)) {
      const truth = users.map(({ motionAt }) => motionAt(atMs).position)
      for (const [other, position] of truth.entries()) {
        if (other === own || distance(position, truth[own]) > AOI) continue
        const seen = peers.find(({ id }) => id === users[other].id)
        errors.push(seen ? distance(seen.position, position) : NaN)
      }
    }
  }
  const seen = errors.filter(Number.isFinite)
  return { near: errors.length / users.length / WATCH_SECONDS, recall: seen.length / errors.length, drift: mean(seen) }
}

/** `settingsFor` is given those who are there already. `servers` are metered too. Costs are for each second. */
export async function measureTown(count, program, settingsFor, servers = []) {
  const [users, beganMs] = [[], Date.now()]
  for (let index = 0; index < count; index++) {
    hosts[index] ??= await addHost()
    // Real users do not step in time with each other.
    const walk = { seed: SEED, index, size: sizeFor(count, AOI), beganMs: beganMs - Math.floor((100 * index) / count) }
    users.push({
      ...(await startMember(hosts[index], program, { ...walk, ...settingsFor(users) })),
      motionAt: walkOf(walk)
    })
  }
  // From the walks' beginning, so that every system is watched on the same stretch of them.
  await sleep(beganMs + 1000 * (WARM_SECONDS + START_SECONDS * count) - Date.now())
  const all = [...users, ...servers]
  const before = all.map(spentBy)
  const sight = await watch(users)
  const costs = all.map(spentBy).map((after, index) => {
    const [down, up, core, seconds] = Object.keys(after).map(key => after[key] - before[index][key])
    return { down: down / seconds, up: up / seconds, core: core / seconds }
  })
  await Promise.all(all.map(({ kill }) => kill()))
  const [usual, busiest] = [
    key => mean(costs.slice(0, count).map(cost => cost[key])),
    key => Math.max(...costs.map(cost => cost[key]))
  ]
  return {
    ...sight,
    up: usual('up'),
    down: usual('down'),
    core: usual('core'),
    mostUp: busiest('up'),
    mostCore: busiest('core')
  }
}

export const measureVorld = count =>
  measureTown(count, new URL('walker.js', import.meta.url), users => ({ contact: users[users.length >> 1]?.invite }))

export function described({ near, recall, drift, up, down, core, mostUp, mostCore }) {
  const [rate, share] = [
    bytes => `${(bytes / 1000).toFixed(1)} kB/s`,
    (part, digits = 1) => `${(100 * part).toFixed(digits)}%`
  ]
  return (
    `${share(recall, 2)} of ${near.toFixed(1)} neighbours seen, ${(100 * drift).toFixed(1)} cm off; ` +
    `a user: ${rate(up)} up, ${rate(down)} down, ${share(core)} of a core; the busiest machine: ${rate(mostUp)} up, ${share(mostCore)}`
  )
}
