// A crowd in which some peers are modified. Do the honest still see each other, and on how much memory?
import type { Offence } from '../../../overlay/index.js'
import { indexOfKey } from '../../../sim/models/peer-records.js'
import {
  someOf,
  streamFor,
  createSimulation,
  STEP_MS,
  type Simulation,
  type SimulatedPeer
} from '../../../sim/index.js'
import { KINDS, type Kind } from './lies.js'
import { Liar, coreOf, type Mischief } from './liar.js'
import { AOI, Walkers } from './walkers.js'

const SPEED = 1.4
const MAX_SPEED = 2
/** Bytes a second. Without a cap, no flood would cost anyone anything. */
const UPLINK = 250_000
const ENTRANCE_MS = 5000
const CALM_MS = 7000
/** An avatar counts as seen only if it is shown this near to where it is. */
const NEAR_METRES = 3

interface LiarsOptions {
  seed: number
  peers: number
  /** The side of the square, in metres. */
  side: number
  liars: number
  /** Assigned to the liars in turn. */
  kinds: readonly Kind[]
  /** From when the liars begin: until scoring starts, and then until it ends. */
  onsetSeconds: number
  seconds: number
}

interface LiarsResult {
  /** Of pairs of honest peers within the radius, the share seen near their true position: over all, and at worst. */
  recall: number
  worstSecond: number
  /** The lowest recall of a second before scoring starts. */
  onset: number
  errorMean: number
  /** Made-up avatars in an honest peer's view. */
  phantoms: number
  /** What an honest peer sends each second. */
  bytes: number
  /** Links that an honest peer doubts: of liars, and of honest peers. */
  doubted: { liars: number; honest: number }
  offences: Partial<Record<Offence, number>>
  honestBlamed: number
  /** The most at any honest peer, at any second. */
  most: Record<keyof ReturnType<typeof sizesOf>, number>
}

export function liarsInCrowd(options: LiarsOptions): LiarsResult {
  const { seed, side, kinds, onsetSeconds, seconds } = options
  const simulation = createSimulation({ seed, aoi: AOI, maxSpeed: MAX_SPEED, uploadCap: UPLINK })
  const random = streamFor(seed, 'liars')
  const walkers = new Walkers(simulation, random, side, SPEED, 0)
  while (simulation.peers.length < options.peers) {
    while (simulation.peers.length < (options.peers * (simulation.now + STEP_MS)) / ENTRANCE_MS) walkers.add()
    walkers.walk(STEP_MS)
  }
  walkers.walk(CALM_MS)

  const liars = new Set(someOf(random, simulation.peers, kinds.length === 0 ? 0 : options.liars))
  const honest = simulation.peers.filter(peer => !liars.has(peer))
  const mischiefs = kinds.map((kind): Mischief => KINDS[kind])
  const steps = [...liars].flatMap((peer, at) => mischiefs[at % kinds.length](new Liar(simulation, peer, random)) ?? [])
  const most = sizesOf(honest[0])
  const second = (): Score => {
    walkers.walk(1000, () => steps.forEach((act, index) => act(simulation.now / STEP_MS + index)))
    for (const sizes of honest.map(sizesOf))
      for (const name of Object.keys(sizes) as Array<keyof typeof sizes>) most[name] = Math.max(most[name], sizes[name])
    return score(honest, simulation)
  }
  const sent = (): number => honest.reduce((sum, peer) => sum + peer.traffic.sent, 0)
  const onset = Array.from({ length: onsetSeconds }, second)
  const sentBefore = sent()
  const scores = Array.from({ length: seconds }, second)
  const total = (part: keyof Score): number => scores.reduce((sum, one) => sum + one[part], 0)
  const isLiar = (key: Uint8Array): boolean => liars.has(simulation.network.directory[indexOfKey(key)])
  const distrusted = honest.flatMap(peer => coreOf(peer).links.active.filter(link => link.isDistrusted))
  const liarsDistrusted = distrusted.filter(link => isLiar(link.key)).length
  const blames = honest.flatMap(peer => peer.offences)
  const offences: LiarsResult['offences'] = {}
  for (const { offence } of blames) offences[offence] = (offences[offence] ?? 0) + 1
  return {
    recall: total('near') / total('pairs'),
    worstSecond: Math.min(...scores.map(({ near, pairs }) => near / pairs)),
    onset: Math.min(1, ...onset.map(({ near, pairs }) => near / pairs)),
    errorMean: total('metres') / total('shown'),
    phantoms: total('phantoms') / seconds / honest.length,
    bytes: (sent() - sentBefore) / seconds / honest.length,
    doubted: {
      liars: liarsDistrusted / honest.length,
      honest: (distrusted.length - liarsDistrusted) / honest.length
    },
    offences,
    honestBlamed: blames.filter(({ key }) => !isLiar(key)).length,
    most
  }
}

type Score = Record<'pairs' | 'shown' | 'near' | 'metres' | 'phantoms', number>

function score(honest: readonly SimulatedPeer[], simulation: Simulation): Score {
  const sums = { pairs: 0, shown: 0, near: 0, metres: 0, phantoms: 0 }
  const positions = honest.map(peer => peer.position)
  for (const [i, watcher] of honest.entries()) {
    const sightings = watcher.overlay.look(watcher.now)
    const seen = new Map(sightings.map(({ peerRecord, position }) => [peerRecord.incarnation, position]))
    sums.phantoms += sightings.filter(({ peerRecord }) => !simulation.network.peerAt(peerRecord.key)).length
    for (const [j, [x, , z]] of positions.entries()) {
      if (i === j || Math.hypot(x - positions[i][0], z - positions[i][2]) > AOI) continue
      sums.pairs++
      const shown = seen.get(honest[j].peerRecord.incarnation)
      if (!shown) continue
      const metres = Math.hypot(shown[0] - x, shown[2] - z)
      sums.shown++
      sums.metres += metres
      if (metres <= NEAR_METRES) sums.near++
    }
  }
  return sums
}

function sizesOf(peer: SimulatedPeer): Record<'known' | 'links' | 'reports' | 'queuedBytes' | 'shunned', number> {
  const { peerTable, links, quarantine } = coreOf(peer)
  return {
    known: peerTable.all.length,
    links: links.all.length,
    reports: links.all.reduce((sum, link) => sum + link.reports.length, 0),
    queuedBytes: links.all.reduce((sum, link) => sum + link.queuedBytes + link.unacknowledgedBytes, 0),
    shunned: quarantine.size
  }
}
