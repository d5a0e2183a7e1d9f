// Kills real peers while they write, and checks after each restart that no acknowledged write is lost.
// Arguments: the number of rounds, and a seed.
import { setTimeout as sleep } from 'node:timers/promises'
import { seededRandom } from '../../overlay/index.js'
import { gather, settled, startPeer, type RpcPeer } from './harness/rpc-peers.js'
import { fail } from '../../scripts/run.js'

const PEERS = 4
/** How many are killed at once, round by round. */
const VICTIMS = [PEERS, 1, 1, 2, 1, 1, 1, 2, 1, 1]
const [rounds = 100, seed = 1] = process.argv.slice(2).map(Number)
if (!Number.isInteger(rounds) || !Number.isInteger(seed)) fail('the rounds and the seed must be whole numbers')
const random = seededRandom(seed)
const placeOf = (index: number): number[] => [5 * index, 0, 0]
const peers = await gather('peer', PEERS)
const ids = peers.map(({ id }) => id)

/** For each peer: its board's last acknowledged number, and its count's least and greatest possible values. */
const expectations = await Promise.all(
  peers.map(async (peer, index) => {
    const { id: board } = await peer.call('spawn', { position: placeOf(index), props: { n: 0 } })
    return { board, n: 0, sent: 0, least: 0, most: 0 }
  })
)
/** For each object, its possible owners; null stands for "removed". */
const owners = new Map<string, Array<string | null>>()
const totals = { spawn: 0, set: 0, remove: 0, give: 0, issue: 0, cutOff: 0, refused: 0, kills: 0, killsOfAll: 0 }

/** Each lane writes until the round ends, or a call fails. */
function lanesOf(index: number, round: { isOver: boolean; writes: number }): Array<Promise<void>> {
  const expected = expectations[index]
  const write = async <M extends keyof typeof totals>(method: M, params: object) => {
    const result = await peers[index].call(method, params)
    totals[method]++
    round.writes++
    return result
  }
  const edit = async (): Promise<void> => {
    const n = ++expected.sent
    await write('set', { id: expected.board, props: { n } })
    expected.n = n
  }
  const count = async (): Promise<void> => {
    expected.most++
    await write('issue', { counter: `${ids[index]}/coins`, amount: 1 })
    expected.least++
  }
  const build = async (): Promise<void> => {
    const { id } = await write('spawn', { position: [5 * index, 0, 20 * random()] })
    owners.set(id, [ids[index]])
    if (round.isOver) return
    const to = random() < 0.5 ? ids[(index + 1) % PEERS] : null
    owners.set(id, [ids[index], to])
    await (to ? write('give', { id, to }) : write('remove', { id }))
    owners.set(id, [to])
    await sleep(100)
  }
  return [edit, count, build].map(async step => {
    try {
      while (!round.isOver) await step()
    } catch (error) {
      totals[(error as { reason?: string }).reason === 'ended' ? 'cutOff' : 'refused']++
    }
  })
}

async function faultsSeenBy(peer: RpcPeer): Promise<string[]> {
  const seen = new Map((await peer.call('look')).objects.map(object => [object.id, object]))
  const faults = [...owners].flatMap(([id, possible]) => {
    const owner = seen.get(id)?.owner ?? null
    return possible.includes(owner) ? [] : `${id} has the owner ${owner}, not ${possible.map(String).join(' or ')}`
  })
  for (const [index, { board, n, least, most }] of expectations.entries()) {
    if (!(Number(seen.get(board)?.props.n) >= n))
      faults.push(`board ${index} shows ${Number(seen.get(board)?.props.n)}, not ${n}`)
    const count = await peer.call('count', { counter: `${ids[index]}/coins`, person: ids[index] })
    if (count < least || count > most) faults.push(`count ${index} is ${count}, not ${least} to ${most}`)
    // What has been read stays committed.
    else expectations[index].least = count
  }
  return faults
}

for (let number = 1; number <= rounds; number++) {
  const round = { isOver: false, writes: 0 }
  const lanes = peers.flatMap((_, index) => lanesOf(index, round))
  // Counted in writes and not in time, so that a slow machine tests as much.
  const wanted = 20 + 40 * random()
  for (const deadline = performance.now() + 60_000; round.writes < wanted; await sleep(10)) {
    if (performance.now() > deadline)
      fail(`in round ${number}, writes were not acknowledged: ${JSON.stringify(totals)}`)
  }
  const first = Math.floor(PEERS * random())
  const victims = Array.from({ length: VICTIMS[number % VICTIMS.length] }, (_, offset) => (first + offset) % PEERS)
  round.isOver = true
  await Promise.all(victims.map(index => peers[index].kill()))
  totals.kills += victims.length
  totals.killsOfAll += Number(victims.length === PEERS)
  await Promise.all(
    victims.map(async index => (peers[index] = await startPeer(`peer${index}`, ['--at', placeOf(index).join()])))
  )
  await Promise.all(lanes)
  const faults = await settled(60, () => faultsSeenBy(peers[first]))
  if (faults.length > 0)
    fail(`in round ${number}, after killing ${victims.join(', ')}: ${faults.slice(0, 5).join('; ')}`)
  if (number % 10 === 0 || number === rounds) console.log(`${number} rounds, nothing lost: ${JSON.stringify(totals)}`)
}
process.exit()
