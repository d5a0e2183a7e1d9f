// 12 peers and 3 pages on slow, lossy lines, a third of them behind NAT; then a partition with edits on both sides.
import { setTimeout as sleep } from 'node:timers/promises'
import { seededRandom } from '../../overlay/index.js'
import { mean, sum } from '../../sim/metrics/statistics.js'
import type { Vector3 } from '../../src/index.js'
import { distance } from '../../src/model/maths.js'
import { settled, startPeer, type RpcPeer } from '../bench/harness/rpc-peers.js'
import { addHost, addIceServer, partition, roundTripMs, type Host } from './internet.js'
import { startBrowser, visit } from './pages.js'
import { check, note, SEED } from './score.js'
import type { Motion } from './walks.js'

/** Each way through each of two cables: 100 ms a round trip, and 2% lost from end to end. */
const LINE = { delayMs: 25, jitterMs: 3, lossPercent: 1 }
const PEERS: Array<Host['nat']> = [...Array(9).fill(undefined), 'cone', 'cone', 'symmetric']
const PAGES = [undefined, 'cone', 'symmetric'] as const
const [AOI, REACH, SPEED] = [50, 40, 3]
const [WATCH_SECONDS, SPLIT_SECONDS, HEAL_SECONDS] = [60, 30, 30]

type Member = Pick<RpcPeer, 'id' | 'call'> & { kind: 'peer' | 'page'; host: Host; place: () => Promise<Vector3> }

const random = seededRandom(SEED)
const ice = await addIceServer(LINE)
const server = process.env.TURN ? ice.turn : ice.stun
const peers: RpcPeer[] = []
const members: Member[] = []

/** Round a circle of its own. */
function walk(peer: RpcPeer, [x, z]: number[]): Member['place'] {
  const [radius, phase] = [10 + 15 * random(), 7 * random()]
  const motion = (): Motion => {
    const angle = phase + (SPEED * performance.now()) / 1000 / radius
    const [sine, cosine] = [Math.sin(angle), Math.cos(angle)]
    return { position: [x + radius * cosine, 0, z + radius * sine], velocity: [-SPEED * sine, 0, SPEED * cosine] }
  }
  setInterval(() => void peer.call('move', motion()).catch(() => {}), 250)
  return async () => motion().position
}

const anywhere = (): number[] => [0, 0].map(() => REACH * (2 * random() - 1))
for (const [index, nat] of PEERS.entries()) {
  const host = await addHost({ line: LINE, nat })
  const contact = index > 0 && peers[Math.floor(random() * Math.min(index, 9))]
  const way = contact ? ['--join', contact.invite] : ['--aoi', String(AOI), '--world', 'empty']
  const peer = await startPeer(`peer${index}`, [...way, '--host', '0.0.0.0', '--ice-server', server], host)
  peers.push(peer)
  members.push({ ...peer, kind: 'peer', host, place: walk(peer, anywhere()) })
}
for (const [index, nat] of PAGES.entries()) {
  const host = await addHost({ line: LINE, nat })
  const url = Object.assign(new URL(peers[index].url), { search: `ice=${encodeURIComponent(server)}` })
  const page = await visit(await startBrowser(host), url.href)
  for (const key of ['KeyW', 'KeyA']) await page.page.keyboard.down(key)
  members.push({ ...page, kind: 'page', host, place: async () => (await page.call('avatar')).position })
}
await sleep(10_000)
note(
  `round trip ${roundTripMs(members[0].host, members[1].host).toFixed(0)} ms, with ${server.slice(0, 4).toUpperCase()}`
)

async function recall(): Promise<{ pairs: number; errors: number[] }> {
  const views = await Promise.all(
    members.map(async one => ({ ...(await one.call('look')), position: await one.place() }))
  )
  const pairs = views.flatMap((view, from) =>
    views.flatMap(({ position }, to) => {
      if (from === to || distance(view.position, position) > AOI) return []
      const seen = view.peers.find(({ id }) => id === members[to].id)
      return seen ? distance(seen.position, position) : NaN
    })
  )
  return { pairs: pairs.length, errors: pairs.filter(Number.isFinite) }
}

const samples = []
for (let second = 0; second < WATCH_SECONDS; second++) samples.push((await Promise.all([recall(), sleep(1000)]))[0])
const [pairs, errors] = [sum(samples.map(({ pairs }) => pairs)), samples.flatMap(({ errors }) => errors)]
const drift = mean(errors)
check(
  errors.length / pairs >= 0.995,
  `${((100 * errors.length) / pairs).toFixed(2)}% of ${pairs} neighbours seen, ${drift.toFixed(2)} m off on average`
)
for (const { call, host, kind } of members.filter(({ host }) => host.nat)) {
  const { transports, seen } = await call('stats')
  note(`a ${kind} behind ${host.nat} NAT sees ${seen}, on links ${JSON.stringify(transports)}`)
}

// Each side makes an object of its own, and both edit one that was there before.
const sides = [0, 1].map(side => members.filter((_, index) => index % 2 === side))
const { id: board } = await members[0].call('spawn', { position: [0, 0, 0], shared: true })
const stateIn = async ({ call }: Member): Promise<string> => {
  const { props, position } = (await call('object', { id: board }).catch(() => undefined)) ?? {}
  return JSON.stringify([Object.entries(props ?? {}).sort(([a], [b]) => a.localeCompare(b)), position])
}
const holders = async (): Promise<Member[]> =>
  (await Promise.all(members.map(async one => (distance(await one.place(), [0, 0, 0]) < AOI ? one : [])))).flat()
await sleep(3000)
const [left, right] = sides.map(side => side.map(({ host }) => host))
const heal = partition(left, right)
const editing = sides.map(async (side, index) => {
  await sleep(10_000)
  const author = (await holders()).find(one => side.includes(one))!
  await author.call('set', { id: board, props: { [`side${index}`]: true, last: index } })
  return (await author.call('spawn', { position: [index, 1, 0] })).id
})
const [made] = await Promise.all([Promise.all(editing), sleep(1000 * SPLIT_SECONDS)])
heal()
const healedMs = performance.now()
const faults = await settled(HEAL_SECONDS, async () => {
  const near = await holders()
  const states = new Set(await Promise.all(near.map(stateIn)))
  const views = await Promise.all(near.map(({ call }) => call('look')))
  const { pairs, errors } = await recall()
  const faults: string[] = []
  if (states.size > 1 || !/side0.*side1/.test([...states][0])) faults.push(`they differ: ${[...states].join(' ')}`)
  if (views.some(({ objects }) => made.some(id => !objects.some(object => object.id === id))))
    faults.push('an object is missing')
  if (errors.length < pairs) faults.push(`${pairs - errors.length} of ${pairs} neighbours are unseen`)
  return faults
})
const seconds = ((performance.now() - healedMs) / 1000).toFixed(0)
check(
  faults.length === 0,
  `${seconds} s after a partition of ${SPLIT_SECONDS} s, ${faults.join('; ') || 'all see each other and agree on the edits of both sides'}`
)
