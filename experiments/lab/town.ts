// A town of real processes, one on each host: what its users see, and what it costs at each host's interface.
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { sizeFor } from '../../sim/index.js'
import { mean } from '../../sim/metrics/statistics.js'
import type { Avatar } from '../../src/index.js'
import { distance } from '../../src/model/maths.js'
import { cpuSecondsOf } from '../bench/harness/cpu.js'
import { addHost, type Host } from './internet.js'
import { startMember, type Member } from './members.js'
import { SEED } from './score.js'
import { AOI, walkOf, type Motion } from './walks.js'

/** Until the joins are over, and V8 has compiled what is hot. */
const [WARM_SECONDS, START_SECONDS] = [45, 4]
const WATCH_SECONDS = 60
const hosts: Host[] = []

type User = Member & { motionAt: (atMs: number) => Motion }
type Sight = Record<'near' | 'recall' | 'drift', number>
type Figures = Sight & Record<'up' | 'down' | 'core' | 'mostUp' | 'mostCore', number>

/** Bytes down and up, CPU seconds, and the time. Bytes are of whole Ethernet frames, acknowledgements included. */
function spentBy({ pid }: Member): number[] {
  const [, row] = /wan:(.*)/.exec(readFileSync(`/proc/${pid}/net/dev`, 'utf8'))!
  const counts = row.trim().split(/\s+/).map(Number)
  return [counts[0], counts[8], cpuSecondsOf(pid), performance.now() / 1000]
}

async function watch(users: User[]): Promise<Sight> {
  const errors: number[] = []
  for (let second = 0; second < WATCH_SECONDS; second++) {
    const asked = users.map(({ ask }) => ask<{ atMs: number; peers: Avatar[] }>('look'))
    const [views] = await Promise.all([Promise.all(asked), sleep(1003)])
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
export async function measureTown(
  count: number,
  program: URL,
  settingsFor: (users: Member[]) => object,
  servers: Member[] = []
): Promise<Figures> {
  const [users, beganMs] = [new Array<User>(), Date.now()]
  for (let index = 0; index < count; index++) {
    hosts[index] ??= await addHost()
    // Real users do not step in time with each other.
    const walk = { seed: SEED, index, size: sizeFor(count, AOI), beganMs: beganMs - Math.floor((100 * index) / count) }
    const member = await startMember(hosts[index], program, { ...walk, ...settingsFor(users) })
    users.push({ ...member, motionAt: walkOf(walk) })
  }
  // From the walks' beginning, so that every system is watched on the same stretch of them.
  await sleep(beganMs + 1000 * (WARM_SECONDS + START_SECONDS * count) - Date.now())
  const all = [...users, ...servers]
  const before = all.map(spentBy)
  const sight = await watch(users)
  const costs = all.map(spentBy).map((after, index) => {
    const [down, up, core, seconds] = after.map((total, kind) => total - before[index][kind])
    return { down: down / seconds, up: up / seconds, core: core / seconds }
  })
  await Promise.all(all.map(({ kill }) => kill()))
  const [up, down, core] = (['up', 'down', 'core'] as const).map(key => costs.map(cost => cost[key]))
  const usual = (values: number[]): number => mean(values.slice(0, count))
  const busiest = { mostUp: Math.max(...up), mostCore: Math.max(...core) }
  return { ...sight, up: usual(up), down: usual(down), core: usual(core), ...busiest }
}

export const measureVorld = (count: number): Promise<Figures> =>
  measureTown(count, new URL('town-peer.js', import.meta.url), users => ({ contact: users[users.length >> 1]?.invite }))

export function described({ near, recall, drift, up, down, core, mostUp, mostCore }: Figures): string {
  const rate = (bytes: number): string => `${(bytes / 1000).toFixed(1)} kB/s`
  const share = (part: number, digits = 1): string => `${(100 * part).toFixed(digits)}%`
  return (
    `${share(recall, 2)} of ${near.toFixed(1)} neighbours seen, ${(100 * drift).toFixed(1)} cm off; ` +
    `a user: ${rate(up)} up, ${rate(down)} down, ${share(core)} of a core; the busiest machine: ${rate(mostUp)} up, ${share(mostCore)}`
  )
}
