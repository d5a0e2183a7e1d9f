// A town of real processes, one on each host: what its users see, and what it costs at each host's interface.
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { Consistency, createSimulation, sizeFor } from '../../sim/index.js'
import { mean } from '../../sim/metrics/statistics.js'
import type { Avatar } from '../../src/index.js'
import { distance } from '../../src/model/maths.js'
import { cpuSecondsOf } from '../bench/harness/cpu.js'
import { delaysOf, type Delays, type Diary } from './edits.js'
import { addHost, ETHERNET_BYTES, type Host, type Line } from './internet.js'
import { startMember, type Member } from './members.js'
import { SEED } from './score.js'
import { AOI, MAX_SPEED, walkOf, type Walk } from './walks.js'

const WATCH_SECONDS = Number(process.env.WATCH ?? 60)
/** Until the joins are over, and V8 has compiled what is hot. */
const [WARM_SECONDS, START_SECONDS] = [0.75 * WATCH_SECONDS, 3]
/** Towns that follow each other on like lines share their hosts. */
const hostsByLine = new Map<Line | undefined, Host[]>()

type User = Member & { walk: Walk }
type Sight = Record<'near' | 'recall' | 'drift', number>
type Figures = Sight & Record<'up' | 'down' | 'core' | 'mostUp' | 'mostCore', number> & { delays?: Delays }

/** Costs are for each second. */
export interface Town {
  walk(): Promise<Figures>
  /** The users walk on, and now also edit shared objects. */
  edit(): Promise<Figures>
  close(): Promise<unknown>
}

/** Real users do not step in time with each other. */
function walkFor(index: number, count: number, epochMs: number): Walk {
  return { seed: SEED, index, size: sizeFor(count, AOI), beganMs: epochMs - Math.floor((100 * index) / count) }
}

/** What the simulator predicts for `walk`, on the same stretch of the same walks. Each user is behind such a `line`. */
export function simulatedTown(count: number, line?: Line): Pick<Figures, 'recall' | 'drift' | 'up'> {
  const access = line && [{ up: line.up, delay: line.delayMs, loss: line.lossPercent / 100 }]
  const simulation = createSimulation({ seed: SEED, aoi: AOI, maxSpeed: MAX_SPEED, latencyMs: [1, 1], access })
  const walks = Array.from({ length: count }, (_, index) => walkOf(walkFor(index, count, 0)))
  const walkUntil = (seconds: number): void => {
    for (; simulation.now < 1000 * seconds; simulation.runFor(100)) {
      const { now, peers } = simulation
      for (const [index, peer] of peers.entries()) simulation.move(peer, walks[index](now))
      if (peers.length < Math.min(count, now / 1000)) simulation.add(walks[peers.length](now).position)
    }
  }
  const fromSeconds = WARM_SECONDS + START_SECONDS * count
  walkUntil(fromSeconds)
  simulation.startMeasuring()
  const consistency = new Consistency(simulation)
  for (let second = 1; second <= WATCH_SECONDS; second++) {
    walkUntil(fromSeconds + second)
    consistency.sample()
  }
  const { accuracy } = consistency
  return { recall: accuracy.consistency.recall!, drift: accuracy.drift.mean!, up: simulation.usage().withHeaders.up! }
}

/** Bytes down and up, CPU seconds, and the time. Bytes are of whole IP packets, acknowledgements included. */
function spentBy({ pid }: Member): number[] {
  const [, row] = /wan:(.*)/.exec(readFileSync(`/proc/${pid}/net/dev`, 'utf8'))!
  const counts = row.trim().split(/\s+/).map(Number)
  return [
    counts[0] - ETHERNET_BYTES * counts[1],
    counts[8] - ETHERNET_BYTES * counts[9],
    cpuSecondsOf(pid),
    performance.now() / 1000
  ]
}

async function watch(users: User[]): Promise<Sight> {
  const [errors, walks] = [new Array<number>(), users.map(({ walk }) => walkOf(walk))]
  for (let second = 0; second < WATCH_SECONDS; second++) {
    const asked = users.map(({ ask }) => ask<{ atMs: number; peers: Avatar[] }>('look'))
    const [views] = await Promise.all([Promise.all(asked), sleep(1003)])
    for (const { atMs, peers, own } of views.map((view, own) => ({ ...view, own })).sort((a, b) => a.atMs - b.atMs)) {
      const truth = walks.map(motionAt => motionAt(atMs).position)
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

/** `settingsFor` is given those who are there already. `servers` are metered too. */
export async function openTown(
  count: number,
  program: URL,
  settingsFor: (users: Member[]) => object,
  servers: Member[] = [],
  line?: Line
): Promise<Town> {
  const [users, epochMs] = [new Array<User>(), Date.now()]
  const hosts = hostsByLine.get(line) ?? []
  hostsByLine.set(line, hosts)
  for (let index = 0; index < count; index++) {
    hosts[index] ??= await addHost({ line })
    const walk = walkFor(index, count, epochMs)
    const member = await startMember(hosts[index], program, { ...walk, epochMs, ...settingsFor(users) })
    users.push({ ...member, walk })
  }
  const all = [...users, ...servers]

  async function measure(): Promise<Figures> {
    const before = all.map(spentBy)
    const sight = await watch(users)
    const costs = all.map(spentBy).map((after, index) => {
      const [down, up, core, seconds] = after.map((total, kind) => total - before[index][kind])
      return { down: down / seconds, up: up / seconds, core: core / seconds }
    })
    const [up, down, core] = (['up', 'down', 'core'] as const).map(key => costs.map(cost => cost[key]))
    const usual = (values: number[]): number => mean(values.slice(0, count))
    const busiest = { mostUp: Math.max(...up), mostCore: Math.max(...core) }
    return { ...sight, up: usual(up), down: usual(down), core: usual(core), ...busiest }
  }

  return {
    async walk() {
      // From the walks' beginning, so that every system is watched on the same stretch of them.
      await sleep(Math.max(0, epochMs + 1000 * (WARM_SECONDS + START_SECONDS * count) - Date.now()))
      return measure()
    },
    async edit() {
      await Promise.all([...users.map(({ ask }) => ask('edit')), sleep(1000 * WARM_SECONDS)])
      const [fromMs, figures, toMs] = [Date.now(), await measure(), Date.now()]
      const diaries = users.map(async ({ ask, walk }) => ({ ...(await ask<Diary>('diary')), motionAt: walkOf(walk) }))
      return { ...figures, delays: delaysOf(await Promise.all(diaries), fromMs, toMs) }
    },
    close: () => Promise.all(all.map(({ kill }) => kill()))
  }
}

export const openVorldTown = (count: number, line?: Line): Promise<Town> =>
  openTown(
    count,
    new URL('town-peer.js', import.meta.url),
    users => ({ contact: users[users.length >> 1]?.invite }),
    [],
    line
  )

export function described({ near, recall, drift, up, down, core, mostUp, mostCore, delays }: Figures): string {
  const rate = (bytes: number): string => `${(bytes / 1000).toFixed(1)} kB/s`
  const share = (part: number, digits = 1): string => `${(100 * part).toFixed(digits)}%`
  const edits = ({ shown, arrivals, failed, medianMs, slowMs }: Delays): string =>
    `${share(shown, 2)} of ${arrivals} edits shown, after ${medianMs} ms, and 99% within ${slowMs} ms; ${failed} calls failed; `
  return (
    `${share(recall, 2)} of ${near.toFixed(1)} neighbours seen, ${(100 * drift).toFixed(1)} cm off; ` +
    (delays ? edits(delays) : '') +
    `a user: ${rate(up)} up, ${rate(down)} down, ${share(core)} of a core; the busiest machine: ${rate(mostUp)} up, ${share(mostCore)}`
  )
}
