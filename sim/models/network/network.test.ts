// The network as a protocol meets it, through recorders that do nothing but what a test tells them to.
import { describe, expect, test } from 'vitest'
import type { LinkId, Overlay, OverlayHost } from '../../../overlay/index.js'
import { createSimulation, type Settings, type SimulatedPeer } from '../../index.js'

const OUT = 1
const IN = 2

class Recorder {
  deadline = Infinity
  isPlaced = true
  hasRoom = true
  readonly log: string[] = []
  readonly received: Array<{ now: number; value: number }> = []
  constructor(readonly host: OverlayHost) {}
  found(): void {}
  leave(): void {
    this.host.close(OUT, 'left')
  }
  advance(now: number): void {
    this.log.push(`advance ${now}`)
    this.deadline = Infinity
  }
  accept(now: number): LinkId | undefined {
    this.log.push(`accept ${now}`)
    return this.hasRoom ? IN : undefined
  }
  opened(now: number): void {
    this.log.push(`opened ${now}`)
  }
  closed(now: number): void {
    this.log.push(`closed ${now}`)
  }
  drained(now: number): void {
    this.log.push(`drained ${now}`)
  }
  receive(now: number, _link: LinkId, frame: Uint8Array): void {
    this.received.push({ now, value: frame[0] + 256 * frame[1] })
  }
  get values(): number[] {
    return this.received.map(({ value }) => value)
  }
}

const recorderOf = (peer: SimulatedPeer): Recorder => peer.overlay as unknown as Recorder
const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i)

/** Two peers 50 ms apart. */
function pair(settings: Partial<Settings> = {}) {
  const sim = createSimulation(
    { latencyMs: [50, 50], ...settings },
    ({ host }) => new Recorder(host) as unknown as Overlay
  )
  const [a, b] = [sim.add([0, 0, 0], { via: 'found' }), sim.add([0, 0, 0], { via: 'found' })]
  const [from, to] = [recorderOf(a), recorderOf(b)]
  const scratch = new Uint8Array(30_000)
  const dial = (): void => from.host.dial(OUT, b.peerRecord, [])
  const send = (value: number, { reliable = true, bytes = 2 } = {}): boolean => {
    scratch.set([value % 256, value >> 8])
    return from.host.send(OUT, scratch.subarray(0, bytes), reliable)
  }
  return { sim, a, b, from, to, dial, send }
}

/** The same, linked, one second in. */
function linked(settings: Partial<Settings> = {}): ReturnType<typeof pair> {
  const made = pair({ ...settings, loss: 0, jitterMs: 0 })
  made.dial()
  made.sim.runUntil(1000)
  made.sim.setConditions({ loss: settings.loss ?? 0, jitterMs: settings.jitterMs ?? 0 })
  made.from.log.length = made.to.log.length = 0
  return made
}

describe('dials', () => {
  test('take their round trips', () => {
    const { sim, a, b, from, to, dial } = pair({ dialRtts: 3 })
    dial()
    sim.runUntil(1000)
    expect([from.log, to.log]).toEqual([['opened 300'], ['accept 300']])
    expect([a.linked, b.linked]).toEqual([['1'], ['0']])
  })

  test.each(['blocked', 'dead'])('to a %s peer get no answer at all', how => {
    const { sim, b, from, to, dial } = pair({ blocked: how === 'blocked' ? 1 : 0 })
    if (how === 'dead') sim.crash(b)
    dial()
    sim.runUntil(60_000)
    expect([from.log, to.log]).toEqual([[], []])
  })

  test('that were given up never arrive', () => {
    const { sim, from, to, dial } = pair()
    dial()
    sim.runUntil(200)
    from.host.close(OUT, 'timeout')
    sim.runUntil(5000)
    expect([from.log, to.log]).toEqual([[], []])
  })

  test('to a full peer open and close', () => {
    const { sim, a, from, to, dial } = pair()
    to.hasRoom = false
    dial()
    sim.runUntil(1000)
    expect([from.log, a.linked]).toEqual([['opened 400', 'closed 450'], []])
  })

  test('reach a restarted peer under its old key', () => {
    const { sim, b, dial } = pair()
    const again = sim.restart(b, { via: 'found' })
    dial()
    sim.runUntil(1000)
    expect(recorderOf(again).log).toEqual(['accept 400'])
  })

  test('are blocked for the stated share of pairs, both ways', () => {
    const { sim } = pair({ blocked: 0.2 })
    const peers = upTo(100).map(() => sim.add([0, 0, 0], { via: 'found' }))
    const pairs = peers.flatMap((a, i) => peers.slice(0, i).map(b => [sim.canConnect(a, b), sim.canConnect(b, a)]))
    expect(pairs.every(([there, back]) => there === back)).toBe(true)
    expect(pairs.filter(([there]) => !there).length / pairs.length).toBeCloseTo(0.2, 1.5)
  })
})

describe('frames', () => {
  test('are copied, take one latency, and come before the close', () => {
    const { sim, a, to, send } = linked()
    send(7)
    send(8)
    sim.leave(a)
    sim.runUntil(2000)
    expect(to.received).toEqual([7, 8].map(value => ({ now: 1050, value })))
    expect(to.log).toEqual(['closed 1050'])
  })

  test('wake their receiver only if urgent, and otherwise wait for that under their true times', () => {
    const { sim, to, send } = linked()
    const seen: number[][] = []
    for (const delayMs of [60, 160]) sim.wheel.after(delayMs, () => seen.push(to.values))
    sim.wheel.after(100, () => send(2))
    send(1, { reliable: false })
    sim.runUntil(2000)
    expect(seen).toEqual([[], [1, 2]])
    expect(to.received.map(({ now }) => now)).toEqual([1050, 1150])
  })

  test('say nothing of a crash', () => {
    const { sim, a, b, to } = linked()
    sim.crash(a)
    sim.runUntil(60_000)
    expect([to.log, b.linked]).toEqual([[], ['0']])
  })

  const stream = (transport: Settings['transport'], reliable: boolean): Recorder => {
    const { sim, to, send } = linked({ transport, loss: 0.1, jitterMs: 5 })
    for (const value of upTo(2000)) {
      send(value, { reliable })
      sim.runFor(20)
    }
    sim.runFor(60_000)
    return to
  }

  test.each([
    ['webrtc', true],
    ['tcp', false]
  ] as const)('stall in order under loss, on %s with reliable %s', (transport, reliable) => {
    const to = stream(transport, reliable)
    expect(to.values).toEqual(upTo(2000))
    const delays = to.received.map(({ now, value }) => now - 1000 - 20 * value)
    expect(Math.min(...delays)).toBe(50)
    expect(delays.filter(delay => delay >= 350).length).toBeGreaterThan(150)
  })

  test('are dropped, doubled and overtaken on the unreliable channel', () => {
    const { values } = stream('webrtc', false)
    const distinct = [...new Set(values)]
    expect(distinct.length / 2000).toBeCloseTo(0.9, 1.3)
    expect(values.length).toBeGreaterThan(distinct.length)
    expect(distinct).not.toEqual(distinct.toSorted((a, b) => a - b))
  })

  test('queue on a capped uplink, which pushes back and then drains', () => {
    const { sim, from, to, send } = linked({ uploadCap: 10_000 })
    expect(upTo(3).map(value => send(value, { bytes: 1000 }))).toEqual([true, true, false])
    sim.runUntil(2000)
    expect(to.received.map(({ now }) => now)).toEqual([1150, 1250, 1350])
    expect(from.log).toEqual(['drained 1250'])
  })

  test('are counted from the start of measuring', () => {
    const { sim, send } = linked()
    send(0, { bytes: 5000 })
    sim.startMeasuring()
    for (const value of upTo(4)) send(value, { bytes: 100 })
    sim.runFor(2000)
    expect(sim.usage()).toMatchObject({
      bytesPerPeerSecond: { mean: 100, max: 200 },
      framesPerPeerSecond: { mean: 1 },
      dialsPerPeerSecond: { mean: 0 },
      links: { mean: 1, max: 1 }
    })
  })
})

describe('a partition', () => {
  test('drops unreliable frames, and holds reliable ones until the next try after healing', () => {
    const { sim, a, to, send } = linked({ transport: 'webrtc' })
    sim.partition({ inside: [a] })
    send(1)
    send(2, { reliable: false })
    sim.runUntil(2500)
    sim.heal()
    send(3)
    sim.runUntil(10_000)
    expect(to.received).toEqual([1, 3].map(value => ({ now: 1050 + 300 + 600 + 1200, value })))
  })

  test('of one way lets the inside hear', () => {
    const { sim, a, from, to, send } = linked()
    sim.partition({ inside: [a], oneWay: true })
    send(1)
    to.host.send(IN, Uint8Array.of(2, 0), true)
    sim.runUntil(5000)
    expect([from.values, to.values]).toEqual([[2], []])
  })

  test('fills the send buffer, which drains after healing', () => {
    const { sim, a, from, send } = linked()
    sim.partition({ inside: [a] })
    for (const value of upTo(3)) send(value, { bytes: 30_000 })
    sim.runUntil(1100)
    expect(send(3)).toBe(false)
    sim.heal()
    sim.runUntil(5000)
    expect(from.log).toEqual(['drained 1400'])
  })
})

describe('a peer', () => {
  test('is woken at its deadline and at no other time', () => {
    const { sim, from } = pair()
    from.deadline = 100
    sim.runUntil(50)
    from.deadline = 20_000
    sim.runUntil(30_000)
    expect(from.log).toEqual(['advance 20000'])
  })

  test('does nothing while frozen, then gets what waited', () => {
    const { sim, b, to, send } = linked()
    to.deadline = 1500
    sim.freeze(b, 3000)
    send(1)
    sim.runUntil(10_000)
    expect([to.log, to.received]).toEqual([['advance 4000'], [{ now: 4000, value: 1 }]])
  })

  test('lives by its own skewed clock', () => {
    const { sim, a, b, from } = pair({ clockSkew: 0.1 })
    const [startA, startB] = [a.now, b.now]
    from.deadline = startA + 50_000
    sim.runUntil(100_000)
    expect(Math.abs(startA - startB)).toBeGreaterThan(1000)
    expect(a.now - startA).not.toBe(b.now - startB)
    expect(Math.abs(a.now - startA - 100_000)).toBeLessThanOrEqual(10_000)
    expect([`advance ${startA + 50_000}`, `advance ${startA + 50_001}`]).toContain(from.log.join())
  })
})

describe('an access link', () => {
  /** 1,000 bytes with its headers. */
  const frame = { bytes: 916 }
  const arrivalsOf = (settings: Partial<Settings>, count: number, reliable = true): number[] => {
    const { sim, to, send } = linked(settings)
    sim.runUntil(10_000)
    for (const value of upTo(count)) send(value, { ...frame, reliable })
    sim.runUntil(100_000)
    expect(to.values).toEqual(upTo(to.values.length))
    return to.received.map(({ now }) => now - 10_000)
  }

  test('carries headers too, in each direction at its own rate, where a cap counts payload', () => {
    expect(arrivalsOf({ access: [{ up: 10_000 }] }, 3)).toEqual([150, 250, 350])
    expect(arrivalsOf({ access: [{ up: 100_000, down: 5000, delay: 5 }] }, 3)).toEqual([270, 470, 670])
    expect(arrivalsOf({ uploadCap: 9160 }, 3)).toEqual([150, 250, 350])
  })

  test("has its uplink taken by what it downloads, and by a dial's handshake", () => {
    const { sim, b, dial, send } = pair({ access: [{ up: 1000 }] })
    dial()
    sim.runUntil(800)
    expect(b.access!.up.freeMs).toBeGreaterThan(1400)
    sim.runUntil(10_000)
    send(0)
    sim.runUntil(11_000)
    expect(b.access!.up.freeMs).toBe(10_000 + 86 + 50 + 52)
  })

  test('loses at both ends, and each copy takes room', () => {
    const { sim, a, send } = pair({ access: [{ up: 1e6, loss: 0.2 }], dialRtts: 0 })
    a.dial(OUT, sim.peers[1].peerRecord, [])
    sim.runUntil(10_000)
    for (const value of upTo(500)) send(value, frame)
    const perFrame = (a.access!.up.freeMs - 10_000) / 500
    expect(perFrame).toBeCloseTo(1 / 0.8 ** 2, 0)
    expect(perFrame).toBeGreaterThan(1.4)
    expect((a.bytes + a.headerBytes) / 500).toBeCloseTo(1000 * perFrame)
  })

  test('that is behind with its download holds the sender back, and drops datagrams', () => {
    const { sim, from, send } = linked({ access: [{ down: 10_000 }] })
    sim.runUntil(10_000)
    for (const value of upTo(10)) send(value, frame)
    sim.runUntil(10_150)
    expect(send(10)).toBe(false)
    sim.runUntil(12_000)
    expect([from.log[0], send(11)]).toEqual([expect.stringContaining('drained'), true])
    expect(arrivalsOf({ access: [{ down: 10_000 }], transport: 'webrtc' }, 30, false)).toHaveLength(11)
    expect(arrivalsOf({ access: [{ down: 10_000 }] }, 30)).toHaveLength(30)
  })
})
