// The built-in behaviours, run by the real shared world on simulated peers.
import { describe, expect, test } from 'vitest'
import { createSimulation, loadPhysics, type SimulatedPeer } from '../sim/index.js'
import { loadScene } from '../src/platform/node/load-scene.js'
import { BUILT_IN } from '../src/world/behaviours/built-in/index.js'
import { blueprintOf } from '../src/world/index.js'
import type { Json, ObjectEvent, ObjectOptions, ObjectView, Vector3 } from '../src/world/index.js'
import { rotate } from '../src/model/maths.js'

type Settings = NonNullable<ObjectOptions['behaviours']>[number]

/** One object named `it`, and `peer`, who stands 5 m from the origin and looks on. */
class Stage {
  readonly sim
  peer: SimulatedPeer

  constructor(behaviours: Settings | Settings[], options: ObjectOptions = {}) {
    const it = { ...blueprintOf({ ...options, behaviours: [behaviours].flat() }, BUILT_IN), name: 'it' }
    this.sim = createSimulation({ dht: false, objects: { scene: { gravity: 9.81, objects: [it] } } })
    this.peer = this.sim.add([5, 0, 0], { via: 'found' })
    for (let waits = 0; waits < 500 && !this.isRunBy(this.peer); waits++) this.sim.runFor(10)
  }

  get it(): ObjectView {
    const view = this.peer.world.find(this.peer.now, 'it')
    if (!view) throw new Error('the object is gone')
    return view
  }

  isRunBy(peer: SimulatedPeer): boolean {
    return peer.world.stats.running > 0
  }

  wait(seconds: number): this {
    this.sim.runFor(1000 * seconds)
    expect(this.peer.failures).toEqual([])
    return this
  }

  tell(message: string, data?: Json, from = this.peer): this {
    from.world.tell(from.now, this.it.id, message, data)
    return this.wait(from === this.peer ? 0.01 : 0.5)
  }

  events(): ObjectEvent[] {
    this.wait(0.2)
    return this.peer.events.splice(0)
  }

  names(): string[] {
    return this.events().map(({ name }) => name)
  }

  guest(at: Vector3): SimulatedPeer {
    const guest = this.sim.add(at, { via: this.peer })
    this.wait(4)
    return guest
  }

  /** Takes six seconds, after which a newcomer runs the object and is `peer`. */
  handOver(): this {
    const next = this.guest([9, 0, 0])
    this.sim.leave(this.peer)
    this.peer = next
    this.wait(2)
    expect(this.isRunBy(next)).toBe(true)
    return this
  }
}

function expectNear(actual: Readonly<Vector3>, expected: Vector3, metres = 0.02): void {
  const off = Math.hypot(...expected.map((part, axis) => part - actual[axis]))
  expect(off, `${actual.join()} is not near ${expected.join()}`).toBeLessThan(metres)
}

const facing = ({ rotation }: ObjectView): Vector3 => rotate(rotation, [1, 0, 0])

describe('each behaviour', () => {
  test('a timer keeps its beat, stops, and passes on who started it', () => {
    const stage = new Stage({ type: 'timer', seconds: 0.75 })
    expect(stage.wait(7.6).names()).toHaveLength(10)
    expect(stage.tell('stop').wait(3).names()).toEqual([])
    const once = new Stage({ type: 'timer', repeat: false, running: false })
    expect(once.wait(2).names()).toEqual([])
    expect(once.tell('start').wait(5).events()).toMatchObject([{ name: 'fired', by: once.peer.peerRecord.id }])
  })

  test('a trigger tells of each avatar, and of the first and the last', () => {
    const stage = new Stage({ type: 'trigger' })
    const guest = stage.guest([-5, 0, 0])
    const step = (peer: SimulatedPeer, x: number): string[] => {
      stage.sim.teleport(peer, [x, 0, 0])
      return stage
        .wait(2)
        .events()
        .map(({ name, by }) => `${name}${by === peer.peerRecord.id ? '' : ' by another'}`)
    }
    expect(step(guest, -1)).toEqual(['entered', 'first-in'])
    expect(step(stage.peer, 1.9)).toEqual(['entered'])
    expect(step(stage.peer, 2.1)).toEqual([])
    expect(step(guest, -3)).toEqual(['left'])
    expect(step(stage.peer, 3)).toEqual(['left', 'last-out'])
  })

  test('a button glows for a moment, and a sound carries its settings', () => {
    const stage = new Stage([{ type: 'button' }, { type: 'sound', pitch: 880 }]).tell('click')
    expect(stage.it.props.glow).toBe(true)
    expect(stage.events()).toMatchObject([
      { name: 'pressed', by: stage.peer.peerRecord.id },
      { name: 'sound', data: { pitch: 880, seconds: 0.3, wave: 'sine', volume: 0.5, range: 30 } }
    ])
    expect(stage.wait(0.5).it.props.glow).toBe(false)
  })

  test('a switch emits only when it changes', () => {
    const stage = new Stage({ type: 'switch', on: true })
    expect(stage.tell('turn-on').tell('click').tell('turn-off').tell('toggle').names()).toEqual([
      'turned-off',
      'turned-on'
    ])
    expect(stage.it.props).toEqual({ on: true, glow: true })
  })

  test('a counter reaches its goal once, and a sign shows the count', () => {
    const on = { changed: [{ tell: 'it', message: 'show' }] }
    const stage = new Stage(
      [
        { type: 'counter', goal: 3 },
        { type: 'sign', text: 'none', format: '{} laps' }
      ],
      { on }
    )
    expect(stage.wait(0.2).it.props).toEqual({ count: 0, text: 'none' })
    expect(stage.tell('add').tell('add', 4).tell('add', 'x').names().sort()).toEqual([
      'changed',
      'changed',
      'changed',
      'reached'
    ])
    expect(stage.it.props).toEqual({ count: 6, text: '6 laps' })
  })

  test('a spinner turns about its own axis, and stays where it is stopped', () => {
    const onItsSide: ObjectOptions = { rotation: [Math.SQRT1_2, 0, 0, Math.SQRT1_2] }
    const stage = new Stage({ type: 'spinner', speed: 30, running: false }, onItsSide)
    expectNear(facing(stage.tell('start').wait(3).tell('stop').wait(2).it), [0, 1, 0], 0.06)
    expectNear(facing(stage.tell('toggle').wait(3).it), [-1, 0, 0], 0.12)
  })

  const points = [
    [0, 0, 4],
    [3, 0, 4]
  ]
  test.each<[string, Vector3, Json[]]>([
    ['loop', [0.6 * 3.5, 1, 0.8 * 3.5], [1, 2]],
    ['back-and-forth', [1.5, 1, 4], [1, 2]],
    ['once', [3, 1, 4], [1, 2]]
  ])('a path in the mode %s', (mode, place, arrivals) => {
    const stage = new Stage({ type: 'path', points, mode, pause: 1, running: false }, { position: [0, 1, 0] })
    expectNear(stage.tell('start').wait(4.5).it.position, [0, 1, 4])
    expectNear(stage.wait(6).it.position, place, 0.12)
    expect(stage.events().map(({ data }) => data)).toEqual(arrivals)
    expectNear(stage.tell('stop').tell('reset').wait(1).it.position, [0, 1, 0])
  })

  test('a door turns back halfway, and never overshoots', () => {
    const stage = new Stage({ type: 'interpolator', slide: [2, 0, 0], seconds: 1.05 }, { position: [0, 1, 0] })
    expectNear(stage.tell('open').wait(0.52).it.position, [1, 1, 0], 0.2)
    expectNear(stage.tell('toggle').wait(0.8).it.position, [0, 1, 0])
    stage.tell('open')
    expect(Math.max(...Array.from({ length: 150 }, () => stage.wait(0.01).it.position[0]))).toBeCloseTo(2, 1)
    expect(stage.names()).toEqual(['closed', 'opened'])
  })

  test('a door swings on its hinge, and closes by itself', () => {
    const stage = new Stage({ type: 'interpolator', turn: 90, hinge: [-1, 0, 0], closeAfter: 2 })
    expectNear(stage.tell('open').wait(2.5).tell('open').wait(1.5).it.position, [-1, 0, -1])
    expectNear(facing(stage.it), [0, 0, -1])
    expectNear(stage.wait(2).it.position, [0, 0, 0])
    expect(stage.names()).toEqual(['opened', 'closed'])
  })

  test('a seat holds as many as it has places, and only those who are there', () => {
    const stage = new Stage({ type: 'seat', capacity: 2 })
    const [far, second, third] = [30, -4, -6].map(x => stage.guest([x, 0, 0]))
    for (const peer of [far, stage.peer, second, third]) stage.tell('click', null, peer).wait(0.5)
    expect(stage.it.props.riders).toEqual({
      [stage.peer.peerRecord.id]: [-0.45, 0.5, 0],
      [second.peerRecord.id]: [0.45, 0.5, 0]
    })
    stage.sim.leave(second)
    expect(stage.wait(3).tell('click').wait(1).it.props.riders).toEqual({})
  })

  test('a seat on a path carries its rider', () => {
    const path = { type: 'path', points: [[0, 5, 30]], speed: 5, mode: 'once', running: false }
    const stage = new Stage([{ type: 'seat' }, path]).tell('sit').tell('start').wait(8)
    expectNear(stage.peer.overlay.self(stage.peer.now).position, [0, 5.5, 30], 0.1)
  })

  test('a spawner fetches back its oldest, and replaces only so many', () => {
    const stage = new Stage({ type: 'spawner', max: 2, object: { name: 'ball', body: 'none', color: 'red' } })
    const { peer } = stage
    const balls = (): ObjectView[] => peer.world.look(peer.now).filter(({ name }) => name === 'ball')
    const [first, second] = stage
      .tell('click')
      .tell('click')
      .wait(1)
      .tell('spawn')
      .events()
      .map(({ data }) => data as string)
    expect(balls()).toMatchObject([{ shared: true, lasting: true, props: { color: 'red' } }, { position: [0, 1.5, 0] }])
    peer.world.set(peer.now, first, { position: [9, 0, 0] })
    expect(stage.wait(1).tell('spawn').wait(1).tell('spawn').events()).toMatchObject([
      { data: first },
      { data: second }
    ])
    expect(balls().map(({ position }) => position[0])).toEqual([0, 0])
    for (let round = 0; round < 10; round++) {
      for (const { id } of balls()) peer.world.remove(peer.now, id)
      stage.wait(1).tell('spawn')
    }
    expect(stage.names()).toHaveLength(6)
  })

  test('a teleporter sends whoever clicks it, and nobody else', () => {
    const stage = new Stage({ type: 'teleporter', to: [0, 0, 40] })
    const guest = stage.guest([-4, 0, 0])
    stage.tell('click', null, guest).wait(2)
    expectNear(guest.overlay.self(guest.now).position, [0, 0, 40])
    expectNear(stage.peer.overlay.self(stage.peer.now).position, [5, 0, 0])
  })

  const required: Record<string, Record<string, Json>> = {
    path: { points },
    teleporter: { to: [5, 0, 0] },
    keyframes: { tracks: [{}, { field: 'phase', keys: [0, 1], values: [0, 1] }] }
  }
  test.each(Object.keys(BUILT_IN))('a %s takes any data', type => {
    const stage = new Stage({ type, ...required[type] })
    for (const data of [null, true, -1e308, -1e308, 0.5, '$&'.repeat(400), [[]], { toString: 1, length: 9 }]) {
      for (const message of Object.keys(BUILT_IN[type].messages ?? {})) stage.tell(message, data).wait(0.15)
    }
    expect(stage.wait(1).peer.failures).toEqual([])
  })
})

describe('across a handover', () => {
  test('a counter, a switch and a sign go on from where they were', () => {
    const stage = new Stage([{ type: 'counter' }, { type: 'switch' }, { type: 'sign', text: 'old' }])
    stage.tell('add', 5).tell('toggle').tell('show', 'new').handOver()
    expect(stage.tell('add').tell('toggle').it.props).toEqual({ count: 6, on: false, glow: false, text: 'new' })
  })

  test('a timer fires and a button dims on time', () => {
    const stage = new Stage([
      { type: 'timer', seconds: 10, running: false },
      { type: 'button', seconds: 10 }
    ])
    expect(stage.tell('start').tell('press').handOver().wait(3).names()).not.toContain('fired')
    expect(stage.it.props.glow).toBe(true)
    expect(stage.wait(2).names()).toEqual(['fired'])
    expect(stage.it.props.glow).toBe(false)
  })

  test.each<[Settings, string]>([
    [{ type: 'path', points: [[0, 0, 20]], running: false }, 'start'],
    [{ type: 'interpolator', slide: [0, 0, 20], seconds: 20 }, 'open']
  ])('%j keeps its pace', (settings, message) => {
    expectNear(new Stage(settings).tell(message).wait(2).handOver().wait(2).it.position, [0, 0, 10], 0.5)
  })

  test('a spinner keeps its angle', () => {
    const stage = new Stage({ type: 'spinner', speed: 9, running: false })
    expectNear(facing(stage.tell('start').wait(2).handOver().wait(2).it), [0, 0, -1], 0.1)
  })

  test('a spawner remembers what it made', () => {
    const stage = new Stage({ type: 'spawner', max: 1, object: { body: 'none' } })
    const [{ data }] = stage.tell('spawn').events()
    stage.handOver().events()
    expect(stage.tell('spawn').events()).toMatchObject([{ data }])
  })

  test('a trigger and a seat remember who is there', () => {
    const stage = new Stage([
      { type: 'trigger', radius: 20 },
      { type: 'seat', offset: [-15, 0, 0], reach: 20 }
    ])
    const rider = stage.guest([-15, 0, 0])
    stage.tell('sit', null, rider)
    rider.events.length = 0
    stage.handOver()
    expect(rider.events.filter(({ name }) => name === 'entered').map(({ by }) => by)).toEqual([
      stage.peer.peerRecord.id
    ])
    expect(stage.peer.events.map(({ name }) => name)).not.toContain('first-in')
    expect(stage.tell('sit').it.props.riders).toEqual({ [rider.peerRecord.id]: [-15, 0, 0] })
  })
})

test('settings that are wrong are refused with their path', () => {
  const refusalOf = (settings: Settings) => () => blueprintOf({ behaviours: [settings] }, BUILT_IN)
  expect(refusalOf({ type: 'timer', second: 1 })).toThrow(
    expect.objectContaining({ path: ['behaviours', 0, 'second'] })
  )
  expect(refusalOf({ type: 'path', points: [[0, 0, 0]] })).toThrow(/"points" is wrong/)
  expect(refusalOf({ type: 'spawner', object: { behaviours: [{ type: 'spawner' }] } })).toThrow(/not a setting/)
})

test("in the playground the stack stands, and one peer's click opens the door for another", async () => {
  const [{ scene }, physics] = await Promise.all([loadScene('playground', BUILT_IN), loadPhysics()])
  const sim = createSimulation({ dht: false, objects: { scene, physics } })
  const host = sim.add([0, 0, 0], { via: 'found' })
  const guest = sim.add([2, 0, 0], { via: host })
  const seen = (name: string): ObjectView => host.world.find(host.now, name)!
  sim.runFor(5000)
  expectNear(seen('door').worldPosition, [0, 1.3, -12])
  guest.world.tell(guest.now, seen('button').id, 'click')
  sim.runFor(3000)
  expectNear(seen('door').worldPosition, [-1.9, 1.3, -12])
  expectNear(seen('top-crate').worldPosition, [10, 2, -5], 0.05)
  expectNear(host.overlay.self(host.now).position, [0, 0, 0])
  expect([...host.failures, ...guest.failures]).toEqual([])
})

test('a newcomer does not start a running behaviour afresh', () => {
  const stage = new Stage({ type: 'trigger', radius: 20 })
  for (let i = 0; i < 8; i++) stage.guest([4 - i / 2, 0, 0])
  expect(stage.names().filter(name => name === 'first-in')).toHaveLength(1)
})
