// Storage and transactions: `shares` and `commits` on real peers with data folders, and `cycles` in the simulator.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { createSimulation, mean, quantile, sum } from '../../sim/index.js'
import { exportCheckpoint } from '../../src/admin/export.js'
import { enterWorld, type Peer, type Stats, type Vector3 } from '../../src/index.js'
import { cpuSecondsOf } from './harness/cpu.js'
import { FOLDER, gather, settled, eventually } from './harness/rpc-peers.js'
import { fail } from '../../scripts/run.js'
import { print, runNamed } from './harness/command.js'

const MEASURE_MS = 15_000
const rounded = (value: number): number => Number(value.toPrecision(3))

/** Twenty peers in this process, each out of the others' sight, make a hundred objects each. */
async function shares(): Promise<void> {
  const [count, each] = [20, 100]
  const peers: Peer[] = []
  for (let index = 0; index < count; index++) {
    const way = index === 0 ? { world: { aoi: 50 } } : { invite: peers[index - 1].invite }
    const at: Vector3 = [200 * (index % 5), 0, 200 * Math.floor(index / 5)]
    peers.push(await enterWorld({ ...way, at, data: join(FOLDER, `sharer${index}`) }))
  }
  const statsOfAll = (): Array<Stats['keeping']> => peers.map(peer => peer.stats().keeping)
  const settle = (fewerThan: number): Promise<string[]> =>
    settled(300, async () => {
      await sleep(1000)
      return statsOfAll().flatMap(({ objects, unsaved }, index) =>
        unsaved > 0 || objects >= fewerThan ? `peer ${index} stores ${objects}, of them ${unsaved} unconfirmed` : []
      )
    })
  for (const [by, peer] of peers.entries()) {
    const [x, , z] = peer.avatar.position
    const placeOf = (k: number): Vector3 => [x + 3 * (k % 10) - 15, 0, z + 3 * Math.floor(k / 10) - 15]
    await Promise.all(Array.from({ length: each }, (_, k) => peer.spawn({ position: placeOf(k), props: { by } })))
    // All twenty share one thread, which they would swamp if all built at once.
    if (by % 2 === 0) continue
    await settle(Infinity)
    console.error(
      `  ${(by + 1) * each} objects, at most ${Math.max(...statsOfAll().map(one => one.objects))} on a peer`
    )
  }
  const began = performance.now()
  const faults = await settle((count * each) / 2)
  const seconds = rounded((performance.now() - began) / 1000)
  const stats = statsOfAll()
  const stored = stats.map(({ objects }) => objects)
  const spread = { least: Math.min(...stored), mean: mean(stored), most: Math.max(...stored) }
  const sets = sum(stats.map(({ leads }) => leads))
  const mostBytes = Math.max(...stats.map(({ bytes }) => bytes))
  print(`${count} peers, ${count * each} objects`, { ...spread, mostBytes, sets, seconds }, 6)
  if (faults.length > 0) fail(faults.join('; '))
  const { objects } = await exportCheckpoint(join(FOLDER, 'world.vorld'), { invite: peers[0].invite, scope: 'world' })
  print('read back by a newcomer', { objects })
  if (objects !== count * each) fail('objects are missing')
  await Promise.all(peers.map(peer => peer.leave()))
}

/** Five voters pay each other. Each lane has a counter of its own, and begins a payment when its last has committed. */
async function commits(): Promise<void> {
  const peers = await gather('payer', 5)
  for (const { id } of peers.slice(1)) await peers[0].call('decree', { keeper: id })
  if (!(await eventually(120, async () => (await peers[0].call('stats')).keeping.voters.length === peers.length)))
    fail('a peer does not vote')
  const cpuSeconds = (): number => sum(peers.map(({ pid }) => cpuSecondsOf(pid)))
  for (const count of [1, 5, 40, 160]) {
    const lanes = Array.from({ length: count }, (_, lane) => {
      const [peer, payee] = [lane + 1, lane + 2].map(index => peers[index % peers.length])
      return { peer, payment: { counter: `${peer.id}/lane-${lane}`, amount: 1, to: payee.id } }
    })
    await Promise.all(lanes.map(({ peer, payment }) => peer.call('issue', { counter: payment.counter, amount: 1e6 })))
    const latencies: number[] = []
    let refused = 0
    const [began, cpuBefore] = [performance.now(), cpuSeconds()]
    const pay = async ({ peer, payment }: (typeof lanes)[number]): Promise<void> => {
      for (let at = performance.now(); at < began + MEASURE_MS; at = performance.now()) {
        await peer.call('pay', payment).then(
          () => latencies.push(performance.now() - at),
          () => refused++
        )
      }
    }
    await Promise.all(lanes.map(pay))
    const perSecond = rounded((1000 * latencies.length) / (performance.now() - began))
    const [medianMs, p99Ms] = [0.5, 0.99].map(share => rounded(quantile(latencies, share)))
    const cpuMsEach = rounded((1000 * (cpuSeconds() - cpuBefore)) / latencies.length)
    print(`${count} payments at once`, { perSecond, cpuMsEach, medianMs, p99Ms, refused })
  }
  await Promise.all(peers.map(peer => peer.kill()))
}

/** Among three peers and 200 objects that stay, one peer spawns and removes 1,000 objects a second. */
function cycles(): void {
  const heapMB = (): number => {
    if (!globalThis.gc) return fail('run it with --expose-gc')
    globalThis.gc()
    const { heapUsed, arrayBuffers } = process.memoryUsage()
    return (heapUsed + arrayBuffers) / 1e6
  }
  const idleMB = heapMB()
  const simulation = createSimulation({ objects: {}, seed: 5 })
  const peers = [0, 5, 10].map(x => {
    simulation.runFor(50)
    return simulation.add([x, 0, 3])
  })
  simulation.runFor(8000)
  const [host] = peers
  let [made, refused] = [0, 0]
  const done = (refusal: unknown): void => void (refused += Number(Boolean(refusal)))
  const spawn = (_: unknown, at: number): string =>
    host.world.spawn(host.now, { position: [(((made + at) * 37) % 60) - 30, 1, (((made + at) * 53) % 59) - 29] }, done)
  const staying = Array.from({ length: 200 }, spawn).length
  for (const count of [3000, 30_000, 300_000]) {
    for (; made < count; made += 500) {
      const ids = Array.from({ length: 500 }, spawn)
      simulation.runFor(500)
      for (const id of ids) host.world.remove(host.now, id, done)
    }
    simulation.runFor(90_000)
    const diskBytes = peers.map(({ disk }) => disk.bytes)
    print(`${count} cycles`, { heapMB: rounded(heapMB() - idleMB), diskBytes, refused })
    if (refused > 0 || peers.some(({ world, now }) => world.look(now).length !== staying))
      fail('a call was refused, or a peer does not see just the objects that stay')
  }
}

await runNamed({ shares, commits, cycles }, process.argv.slice(2))
process.exit()
