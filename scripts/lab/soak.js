// Half an hour of churn, edits and model transfers. What the peers that stay hold must level off.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { FOLDER } from '../rpc-peers.js'
import { addHost } from './internet.js'
import { startMember } from './members.js'
import { check, note, SEED } from './score.js'
import { mean } from './town.js'

const MINUTES = Number(process.env.MINUTES ?? 30)
const [RESIDENTS, SEATS, SIZE] = [6, 4, 150]
const TURN_MS = 15_000
/** From the second third to the last: a share for memory. Counts come and go with the neighbours, so they get some more. */
const [GROWTH, SLACK] = [1.05, { heap: 0, resident: 0, files: 3, handles: 3, connections: 1, streams: 3, topics: 1 }]

const [residents, visitors, samples] = [[], [], []]
const totals = {}
let arrivals = 0

async function arrive(host) {
  const index = arrivals++
  const [contact, data] = [residents[index % residents.length]?.invite, join(FOLDER, `dweller${index}`)]
  const settings = { seed: SEED, index, size: SIZE, beganMs: Date.now(), contact, data }
  return { ...(await startMember(host, new URL('dweller.js', import.meta.url), settings)), host, data }
}

async function count(member) {
  for (const [name, times] of Object.entries(await member.ask('done'))) totals[name] = (totals[name] ?? 0) + times
}

while (residents.length < RESIDENTS) residents.push(await arrive(await addHost()))
while (visitors.length < SEATS) visitors.push(await arrive(await addHost()))
for (let turn = 0; turn < (60_000 * MINUTES) / TURN_MS; turn++) {
  const pause = sleep(TURN_MS)
  const going = visitors.shift()
  await count(going)
  if (turn % 2) await going.ask('leave')
  await going.kill()
  rmSync(going.data, { recursive: true })
  visitors.push(await arrive(going.host))
  await pause
  samples.push(await Promise.all(residents.map(({ ask }) => ask('held'))))
}
for (const member of [...residents, ...visitors]) await count(member)

const { edits, passing, models, refused } = totals
note(`${arrivals} peers, ${edits} edits, ${passing} passing objects, ${models} models read`)
check(refused <= 0.01 * (edits + passing + models) && models > arrivals, `${refused} calls were refused`)
const third = Math.floor(samples.length / 3)
for (const [name, slack] of Object.entries(SLACK)) {
  const means = [0, 1, 2].map(part =>
    mean(
      samples
        .slice(part * third, (part + 1) * third)
        .flat()
        .map(held => held[name])
    )
  )
  check(means[2] <= GROWTH * means[1] + slack, `${name}, by thirds: ${means.map(value => value.toFixed(1)).join(', ')}`)
}
