// A moving town of real peers is split at random, and healed. `npm run test:partition` runs the long variant.
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { seededRandom } from '../../overlay/index.js'
import type { Peer, Vector3 } from '../api/types.js'
import { startPeer } from '../testing/peers.js'
import { createSplitNetwork } from '../testing/split.js'

const IS_LONG = process.env.MODE === 'long'
/** A split lasts at least until the sides have lost sight of each other. Recall must hold for `STEADY_MS` to count. */
const [COUNT, SPLIT_MS, STEADY_MS] = IS_LONG ? [24, 60_000, 10_000] : [8, 0, 2000]
const SEED = Number(process.env.VORLD_SEED ?? 1)
const RECALL = 0.999
const RECOVERY_MS = 30_000
const SAMPLE_MS = 250
const AOI = 50
const SPEED = 3
/** A square in which each circle of interest would hold 15. */
const WIDTH = AOI * Math.sqrt((Math.PI * COUNT) / 15)

interface Sample {
  atMs: number
  /** Ordered pairs that are truly within the radius, and those of them that `look` lists. */
  due: number
  seen: number
  /** Avatars listed from the other side. */
  across: number
}

const apart = (a: Vector3, b: Vector3): number => Math.hypot(a[0] - b[0], a[2] - b[2])
const total = (samples: Sample[], key: keyof Sample): number => samples.reduce((sum, sample) => sum + sample[key], 0)
const recallOf = (samples: Sample[]): number => total(samples, 'seen') / total(samples, 'due')
const describeRecall = (samples: Sample[]): string =>
  `${(100 * recallOf(samples)).toFixed(2)}% of ${total(samples, 'due')} pairs`

function measure(sides: ReadonlyMap<Peer, number>): Sample {
  const sample = { atMs: performance.now(), due: 0, seen: 0, across: 0 }
  for (const [peer, side] of sides) {
    const listed = new Set(peer.look().peers.map(({ id }) => id))
    for (const [other, otherSide] of sides) {
      if (listed.has(other.id) && side !== otherSide) sample.across++
      if (other === peer || apart(peer.avatar.position, other.avatar.position) > AOI) continue
      sample.due++
      if (listed.has(other.id)) sample.seen++
    }
  }
  return sample
}

/** The samples of the first `STEADY_MS` that reach the recall, at their start and as a whole. */
async function untilSteady(next: () => Promise<Sample>): Promise<Sample[]> {
  const latestStartMs = performance.now() + RECOVERY_MS
  const recent: Sample[] = []
  for (;;) {
    const sample = await next()
    recent.push(sample)
    if (sample.atMs - recent[0].atMs < STEADY_MS) continue
    expect(recent[0].atMs, `recall is still ${describeRecall(recent)}`).toBeLessThanOrEqual(latestStartMs)
    if (recallOf([recent[0]]) >= RECALL && recallOf(recent) >= RECALL) return recent
    recent.shift()
  }
}

test(`${COUNT} peers that were split in two see each other again within 30 s`, { timeout: 300_000 }, async () => {
  const network = createSplitNetwork()
  const random = seededRandom(SEED)
  const somewhere = (): Vector3 => [WIDTH * random(), 0, WIDTH * random()]
  const lots = Array.from({ length: COUNT }, (_, index) => index % 2)
  const sides = new Map<Peer, number>()
  while (lots.length > 0) {
    const [side] = lots.splice(Math.floor(random() * lots.length), 1)
    const contact = [...sides.keys()].at(Math.floor(random() * sides.size))
    const way = contact ? { invite: contact.invite } : { world: { aoi: AOI } }
    sides.set(await startPeer({ ...way, at: somewhere() }, network.on(side)), side)
  }

  /** Each avatar turns about every three seconds, and toward the middle when it has left the square. */
  async function next(): Promise<Sample> {
    for (const peer of sides.keys()) {
      const { position } = peer.avatar
      const [x, z] = [position[0] - WIDTH / 2, position[2] - WIDTH / 2]
      const isOutside = Math.max(Math.abs(x), Math.abs(z)) > WIDTH / 2
      if (!isOutside && random() > SAMPLE_MS / 3000) continue
      const angle = isOutside ? Math.atan2(-z, -x) : 2 * Math.PI * random()
      peer.move({ position, velocity: [SPEED * Math.cos(angle), 0, SPEED * Math.sin(angle)] })
    }
    await sleep(SAMPLE_MS)
    return measure(sides)
  }

  const before = await untilSteady(next)
  expect(total(before, 'across')).toBeGreaterThan(0)

  network.split()
  const splitAtMs = performance.now()
  let parted = await next()
  while (parted.atMs - splitAtMs < (parted.across > 0 ? Math.max(SPLIT_MS, RECOVERY_MS) : SPLIT_MS))
    parted = await next()
  expect(parted.across).toBe(0)

  network.heal()
  const after = await untilSteady(next)
  if (!IS_LONG) return
  const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`
  console.log(
    [
      `${COUNT} real peers, seed ${SEED}, split for ${seconds(parted.atMs - splitAtMs)}`,
      `recall before the split    ${describeRecall(before)}`,
      `recall at its end          ${describeRecall([parted])}`,
      `back at 99.9% after        ${seconds(after[0].atMs - parted.atMs)}`,
      `recall in the next ${STEADY_MS / 1000} s    ${describeRecall(after)}`
    ].join('\n')
  )
})
