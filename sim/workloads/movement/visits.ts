// Who is in the world, and when.
import { InputError } from '../../kernel/errors.js'
import { streamFor, type Random } from '../../kernel/random.js'
import { MAX_PEERS } from '../../kernel/settings.js'
import { exponential, sessionsOf, type SessionModel } from './sessions.js'

/** From `at` seconds until the next period, `rate` people arrive in a second, as a Poisson process. */
export interface Period {
  at: number
  rate: number
}

export interface People {
  /** Those who enter at the start. Without arrivals, about so many are present throughout. */
  peers: number
  durationSeconds: number
  seed: number
  /** The mean session. Without it, nobody goes. */
  staySeconds?: number
  /** Default `exponential`. */
  sessions?: SessionModel
  /** Of Weibull or Pareto sessions: the less, the heavier the tail. */
  shape?: number
  /** A rate or a schedule. Without it, a newcomer takes the place of each who goes for good. */
  arrivals?: number | readonly Period[]
  /** The share of those who go that come back, under the same identity. */
  returns?: number
  /** The mean time until then. */
  awaySeconds?: number
}

export interface Visit {
  agent: number
  fromMs: number
  toMs: number
  /** Its agent has a later one. */
  isFollowed: boolean
}

export const DEFAULT_AWAY_SECONDS = 30
/** Of a session and of an absence. It outlasts a step, and a notice on the board. */
const LEAST_MS = 1000
const MOST_EVEN_PEERS = 1000
/** A larger town begins with so many arrivals in this time, and their rate grows by a factor of e in each such time. */
const FIRST_ARRIVALS = 200
/** Longer than a join takes, so that most who are in the town have their places. */
const GROWTH_MS = 4000
/** From so many on the rate stays as it is, since a peer that has just joined takes a fifth more memory. */
const GROWING_ARRIVALS = 32_000

/** In order of time. Agents are numbered by their first visits. */
export function planVisits(people: People): { visits: Visit[]; agents: number } {
  checkPeople(people)
  const { peers, staySeconds, seed, arrivals, returns = 0, awaySeconds = DEFAULT_AWAY_SECONDS } = people
  const endMs = Math.round(1000 * people.durationSeconds)
  const sessions = sessionsOf(streamFor(seed, 'stays'), people.sessions, people.shape)
  const fate = streamFor(seed, 'returns')
  const lasting = (meanSeconds: number, draw: number): number => LEAST_MS + (1000 * meanSeconds - LEAST_MS) * draw
  const visits: Visit[] = []
  let person = 0
  /** Those at the start are met in the middle of their sessions, so that churn is steady from then on. */
  const follow = (fromMs: number, isUnderWay: boolean): void => {
    for (person++; fromMs < endMs; isUnderWay = false) {
      const toMs = fromMs + (staySeconds ? lasting(staySeconds, sessions[isUnderWay ? 'rest' : 'whole']()) : Infinity)
      const comesBack = fate() < returns
      const nextMs = comesBack ? toMs + lasting(awaySeconds, exponential(fate)) : toMs
      if (visits.push({ agent: person, fromMs, toMs, isFollowed: comesBack && nextMs < endMs }) > MAX_PEERS)
        throw new InputError(`such ${arrivals ? 'arrivals' : 'short stays'} would take more than ${MAX_PEERS} agents`)
      if (!comesBack && arrivals !== undefined) return
      if (!comesBack) person++
      fromMs = nextMs
    }
  }
  for (let rank = 0; rank < peers; rank++) follow(entranceMs(rank, peers, endMs), true)
  if (staySeconds && arrivals === undefined) {
    // By Little's law, so many are away at any time. They too begin gradually, as if they had gone during the entrance.
    const [random, away] = [streamFor(seed, 'absences'), (peers * returns * awaySeconds) / staySeconds]
    for (const restMs of absencesOf(random, away, 1000 * awaySeconds, endMs))
      follow(entranceMs(Math.floor(random() * peers), peers, endMs) + restMs, false)
  }
  for (const atMs of arrivalsOf(streamFor(seed, 'arrivals'), periodsOf(people), endMs)) follow(atMs, false)

  const agents = new Map<number, number>()
  for (const visit of visits.sort((a, b) => a.fromMs - b.fromMs)) {
    if (!agents.has(visit.agent)) agents.set(visit.agent, agents.size)
    visit.agent = agents.get(visit.agent)!
  }
  return { visits, agents: agents.size }
}

/** The most that are there at once, but for the chance swings that returns bring to a steady crowd. */
export function mostPresent(people: People): number {
  if (people.arrivals === undefined) return people.peers
  const { visits } = planVisits(people)
  const ends = Float64Array.from(visits, ({ toMs }) => toMs).sort()
  let gone = 0
  return visits.reduce((most, { fromMs }, earlier) => {
    while (ends[gone] <= fromMs) gone++
    return Math.max(most, earlier + 1 - gone)
  }, 0)
}

function checkPeople(people: People): void {
  const { staySeconds, sessions = 'exponential', shape, returns, awaySeconds } = people
  if (staySeconds === undefined && (sessions !== 'exponential' || returns))
    throw new InputError(`${returns ? 'returns' : `${sessions} sessions`} need a mean stay, or nobody goes`)
  if (shape !== undefined && people.sessions === undefined)
    throw new InputError('a shape needs Weibull or Pareto sessions')
  if (awaySeconds !== undefined && returns === undefined) throw new InputError('a time away needs returns')
  const periods = periodsOf(people)
  const early = periods.findIndex(({ at }, index) => index > 0 && at <= periods[index - 1].at)
  if (early > 0)
    throw new InputError(
      `arrivals must be in order of time, but ${periods[early].at} s follows ${periods[early - 1].at} s`
    )
}

function periodsOf({ arrivals = [] }: People): readonly Period[] {
  return typeof arrivals === 'number' ? [{ at: 0, rate: arrivals }] : arrivals
}

function* arrivalsOf(random: Random, periods: readonly Period[], endMs: number): Generator<number> {
  for (const [index, { at, rate }] of periods.entries()) {
    const untilMs = Math.min(endMs, 1000 * (periods[index + 1]?.at ?? Infinity))
    const gapMs = (): number => (1000 * exponential(random)) / rate
    for (let atMs = 1000 * at + gapMs(); atMs < untilMs; atMs += gapMs()) yield atMs
  }
}

/** What is left of `count` absences that are under way: one from each quantile, from the shortest until `endMs`. */
function* absencesOf(random: Random, count: number, meanMs: number, endMs: number): Generator<number> {
  for (let rank = 0; rank < count; rank++) {
    const ms = (meanMs * (rank + random())) / count
    if (ms >= meanMs) return
    const restMs = ms < LEAST_MS ? ms : LEAST_MS + (meanMs - LEAST_MS) * Math.log((meanMs - LEAST_MS) / (meanMs - ms))
    if (restMs >= endMs) return
    yield restMs
  }
}

/** Up to 1,000 peers enter evenly, early in the run. More would swamp the first few, so their rate grows exponentially. */
function entranceMs(rank: number, peers: number, endMs: number): number {
  if (peers <= MOST_EVEN_PEERS) return (rank * Math.min(10_000, endMs / 4)) / peers
  return periodsUntil(rank) * Math.min(GROWTH_MS, endMs / 2 / periodsUntil(peers))
}

function periodsUntil(arrivals: number): number {
  const growing = Math.min(arrivals, GROWING_ARRIVALS)
  return Math.log(1 + growing / FIRST_ARRIVALS) + (arrivals - growing) / (FIRST_ARRIVALS + GROWING_ARRIVALS)
}
