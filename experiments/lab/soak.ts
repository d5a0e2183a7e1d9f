// Half an hour of churn, edits and model transfers. What the peers that stay hold must level off.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { mean } from '../../sim/metrics/statistics.js'
import { FOLDER } from '../bench/harness/rpc-peers.js'
import { addHost, type Host } from './internet.js'
import { startMember, type Member } from './members.js'
import { check, note, SEED } from './score.js'

const MINUTES = Number(process.env.MINUTES ?? 30)
const [RESIDENTS, VISITORS, SIZE] = [6, 4, 150]
const TURN_MS = 15_000
/** The growth allowed from the second third to the last. Counts vary with the neighbours, so they get some slack too. */
const [GROWTH, SLACK] = [1.05, { heap: 0, resident: 0, files: 3, handles: 3, connections: 1, streams: 3, topics: 1 }]

type Counts = Record<string, number>
type Arrival = Member & { host: Host; data: string }

const [residents, visitors]: Arrival[][] = [[], []]
const samples: Counts[][] = []
const totals: Counts = {}
let arrivals = 0

async function arrive(host: Host): Promise<Arrival> {
  const index = arrivals++
  const [contact, data] = [residents[index % residents.length]?.invite, join(FOLDER, `peer${index}`)]
  const settings = { seed: SEED, index, size: SIZE, beganMs: Date.now(), contact, data }
  return { ...(await startMember(host, new URL('soak-peer.js', import.meta.url), settings)), host, data }
}

async function count(member: Member): Promise<void> {
  for (const [name, times] of Object.entries(await member.ask<Counts>('done')))
    totals[name] = (totals[name] ?? 0) + times
}

while (residents.length < RESIDENTS) residents.push(await arrive(await addHost()))
while (visitors.length < VISITORS) visitors.push(await arrive(await addHost()))
for (let turn = 0; turn < (60_000 * MINUTES) / TURN_MS; turn++) {
  const pause = sleep(TURN_MS)
  const going = visitors.shift()!
  await count(going)
  if (turn % 2) await going.ask('leave')
  await going.kill()
  rmSync(going.data, { recursive: true })
  visitors.push(await arrive(going.host))
  await pause
  samples.push(await Promise.all(residents.map(({ ask }) => ask<Counts>('held'))))
}
for (const member of [...residents, ...visitors]) await count(member)

const { edits, passing, models, refused } = totals
note(`${arrivals} peers, ${edits} edits, ${passing} passing objects, ${models} models read`)
check(refused <= 0.01 * (edits + passing + models) && models > arrivals, `${refused} calls were refused`)
const third = Math.floor(samples.length / 3)
for (const [name, slack] of Object.entries(SLACK)) {
  const thirds = [0, 1, 2].map(part => samples.slice(part * third, (part + 1) * third).flat())
  const means = thirds.map(some => mean(some.map(held => held[name])))
  check(means[2] <= GROWTH * means[1] + slack, `${name}, by thirds: ${means.map(value => value.toFixed(1)).join(', ')}`)
}
