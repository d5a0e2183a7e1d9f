// The page that leads: it answers the screens that have its key, and sends them each frame.
import { describe } from '../../kit/voice/connection.js'
import type { Avatar, Peer } from '../../src/browser.js'
import { nameOf } from '../avatar/looks.js'
import type { Stage } from '../scene/stage.js'
import { Feed } from './feed.js'
import { MAX_SCREENS } from './layout.js'
import { encoded, Line } from './line.js'
import { signallingOf, VERSION, type Ping, type Pong } from './protocol.js'
import { Recorder } from './recorder.js'
import { publishWhereabouts } from './whereabouts.js'

/** About 30 frames a second. Screens interpolate between them. */
const FRAME_MS = 25
const CONNECT_MS = 15_000

export interface LeaderParts {
  peer: Peer
  stage: Pick<Stage, 'camera' | 'onMoment'>
  iceServers: string[]
  /** What is in that avatar's speech bubble. */
  saidBy: (id: string) => string
  /** Makes a frame now. */
  step: (seconds: number) => void
}

/** Leads until `signal` aborts. Returns a function that counts the screens. */
export function lead(
  { peer, stage, iceServers, saidBy, step }: LeaderParts,
  key: string,
  signal: AbortSignal
): () => number {
  const screens = new Map<string, { line: Line<Ping>; feed: Feed }>()
  const labelOf = (avatar: Avatar): string =>
    [avatar.id === peer.id ? '' : nameOf(avatar), saidBy(avatar.id)].filter(Boolean).join(': ')
  const [signalling, recorder] = [signallingOf(peer), new Recorder(labelOf)]
  const connected = () => [...screens.values()].filter(({ line }) => line.isOpen)
  let recordedMs = performance.now()

  stage.onMoment = moment => {
    if (1000 * moment.clock - recordedMs < FRAME_MS) return
    recordedMs = 1000 * moment.clock
    if (screens.size === 0) return
    const [changes, keyFrame] = recorder.record(moment, stage.camera)
    const lines: Partial<Record<'key' | 'changes', Uint8Array<ArrayBuffer>>> = {}
    for (const { line, feed } of connected()) {
      const kind = feed.next(changes.ms, line.queuedBytes)
      if (kind) line.send((lines[kind] ??= encoded(kind === 'key' ? keyFrame() : changes)))
    }
  }

  const answer = async (id: string, call: string, sdp: string): Promise<void> => {
    const feed = new Feed()
    const line = new Line<Ping>([...iceServers, ...peer.network.iceServers], ({ screenMs, ackedMs }) => {
      const leaderMs = performance.now()
      line.send(encoded({ screenMs, leaderMs } satisfies Pong))
      if (typeof ackedMs === 'number') feed.ack(ackedMs)
      // A hidden page gets no frames and few timers, and screens on its own machine may well cover it.
      if (document.hidden && leaderMs - recordedMs >= FRAME_MS) step((leaderMs - recordedMs) / 1000)
    })
    screens.set(id, { line, feed })
    line.ended.addEventListener('abort', () => screens.get(id)?.line === line && screens.delete(id))
    setTimeout(() => line.isOpen || line.close(), CONNECT_MS)
    try {
      await line.connection.setRemoteDescription({ type: 'offer', sdp })
      signalling.send(id, 'wall-answer', { call, sdp: await describe(line.connection) })
    } catch {
      line.close()
    }
  }

  signalling.on('wall-call', ({ id }, { call, version, sdp, key: given }) => {
    if (given !== key) return
    screens.get(id)?.line.close()
    const reason = version !== VERSION ? 'version' : screens.size >= MAX_SCREENS ? 'full' : undefined
    if (!reason) return void answer(id, call, sdp)
    try {
      signalling.send(id, 'wall-refusal', { call, reason })
    } catch {}
  })
  publishWhereabouts(peer, key, signal)
  signal.addEventListener('abort', () => {
    stage.onMoment = undefined
    signalling.close()
    for (const { line } of screens.values()) line.close()
  })
  return () => connected().length
}
