// Who runs an object: its steward, whoever has it in hand, or an owner that has pinned it.
import { describe, expect, test } from 'vitest'
import type { Behaviours, ObjectOptions, Vector3 } from '../../src/world/index.js'
import { distance } from '../../src/model/maths.js'
import { answers, expectNear, holding, inSight, outcome, Stage, TRIO, view } from './stage.js'

const COUNTER: ObjectOptions = { position: [1, 0, 1], behaviours: [{ type: 'counter' }] }

describe('a steward', () => {
  test('hands over as cells move, with never two at once and no message lost', () => {
    const stage = new Stage([...TRIO, [-30, 0]])
    const [ada, bo, , di] = stage.peers
    const id = stage.spawn(ada, { ...COUNTER, position: [-5, 0, 0] })
    const { all, done } = answers()
    const runners = new Set<string>()
    let told = 0
    const tell = (): void => {
      bo.world.tell(bo.now, id, 'add', 1, done)
      told++
      runners.add(stage.runners(id).join())
    }
    stage.walk([ada, di], [26, 0], 4, tell)
    stage.wait(12, tell)
    stage.wait(2)
    expect(stage.runners(id)).toEqual([di.id])
    expect([...runners].filter(names => names.includes(','))).toEqual([])
    expect(runners).toContain(ada.id)
    expect(all).toEqual(Array(told).fill('ok'))
    expect(stage.peers.map(peer => view(peer, id).props.count)).toEqual(Array(4).fill(told))
  })

  test('that crashes is replaced, and what it was told meanwhile is handled', () => {
    const stage = new Stage()
    const [ada, bo, cy] = stage.peers
    const id = stage.spawn(bo, { ...COUNTER, position: [2, 0, 0] })
    bo.world.tell(bo.now, id, 'add', 5)
    stage.wait(8)
    expect(stage.runners(id)).toEqual([ada.id])
    stage.sim.crash(ada)
    const { all, done } = answers()
    cy.world.tell(cy.now, id, 'add', 1, done)
    stage.wait(12)
    expect([stage.runners(id), all, view(cy, id).props.count]).toEqual([[bo.id], ['ok'], 6])
  })

  test('that lacks a behaviour declines, and with nobody able a message is unreachable', () => {
    const behaviours: Behaviours = { echo: { messages: { ping: self => self.emit('pong') } } }
    const stage = new Stage()
    const [ada] = stage.peers
    const able = stage.sim.add([-30, 0, 0], { behaviours })
    stage.wait(6)
    const id = stage.spawn(able, { position: [1, 0, 1], behaviours: [{ type: 'echo' }] })
    const { all, done } = answers()
    stage.wait(25, step => step % 50 === 0 && ada.world.tell(ada.now, id, 'ping', null, done))
    expect([stage.runners(id), all]).toEqual([[able.id], Array(5).fill('ok')])
    expect(ada.events.map(({ sender }) => sender)).toEqual(Array(5).fill(able.peerRecord.id))
    stage.sim.leave(able)
    ada.world.tell(ada.now, id, 'ping', null, done)
    stage.wait(21)
    expect([stage.runners(id), all.at(-1), inSight(ada)]).toEqual([[], 'unreachable', [id]])
  })

  test('gives way to one that carries, and one that sheds runs things only when alone', () => {
    const stage = new Stage([...TRIO, [30, 30]])
    const [ada, bo, cy, di] = stage.peers
    const id = stage.spawn(ada, { ...COUNTER, position: [2, 0, 0] })
    const runnersAfter = (change: () => void): string[] => {
      change()
      stage.wait(4)
      return stage.runners(id)
    }
    expect(runnersAfter(() => ada.world.setEagerness(ada.now, 'sheds'))).toEqual([bo.id])
    expect(runnersAfter(() => di.world.setEagerness(di.now, 'carries'))).toEqual([di.id])
    for (const peer of [bo, cy]) stage.sim.leave(peer)
    expect(runnersAfter(() => stage.sim.leave(di))).toEqual([ada.id])
  })
})

describe('a grab', () => {
  test('moves the object here at once, for the others soon, and leaves it where it is put', () => {
    const stage = new Stage()
    const [ada, bo, cy] = stage.peers
    const id = stage.spawn(ada, { shared: true })
    const { all, done } = answers()
    bo.world.grab(bo.now, id, done)
    bo.world.move(bo.now, id, { position: [8, 1, 0] })
    expect([view(bo, id).position, view(bo, id).holder, all]).toEqual([[8, 1, 0], bo.peerRecord.id, []])
    stage.wait(2)
    expectNear(view(cy, id).position, [8, 1, 0])
    cy.world.grab(cy.now, id, done)
    stage.wait(1)
    expect([all, view(cy, id).holder]).toEqual([['ok', 'taken'], bo.peerRecord.id])
    stage.carry(bo, id, [20, 1, 5], 2)
    bo.world.release(bo.now, id)
    stage.wait(2)
    for (const peer of [...stage.peers, stage.join([5, 5])]) {
      expectNear(view(peer, id).position, [20, 1, 5])
      expect(view(peer, id).holder).toBeNull()
    }
  })

  test('that gives one position after another signs no state for each', () => {
    const stage = new Stage()
    const [ada, bo] = stage.peers
    const id = stage.spawn(ada, { shared: true })
    bo.world.grab(bo.now, id)
    stage.wait(1)
    const { written } = bo.world.stats
    stage.wait(4, step => bo.world.move(bo.now, id, { position: [3 + step / 20, 1, 3] }))
    stage.wait(2)
    expect(bo.world.stats.written - written).toBeLessThan(4)
    expectNear(view(stage.join([5, 5]), id).position, [4.95, 1, 3])
  })

  test.each([1, 2, 3, 4])('by four at once has one winner, whatever their clocks say (seed %i)', seed => {
    const stage = new Stage([...TRIO, [10, 10], [-5, 5]], { seed, clockSkew: 0.02, jitterMs: 40 })
    const id = stage.spawn(stage.peers[0], { ...(seed % 2 === 0 ? COUNTER : {}), shared: true })
    const racers = stage.peers.slice(seed > 2 ? 1 : 0).slice(0, 4)
    const results = racers.map(peer => {
      const { all, done } = answers()
      peer.world.grab(peer.now, id, done)
      peer.world.move(peer.now, id, { position: peer.position })
      return all
    })
    stage.wait(4)
    expect(results.flat().sort()).toEqual(['ok', 'taken', 'taken', 'taken'])
    const winner = racers[results.findIndex(([result]) => result === 'ok')]
    for (const peer of stage.peers) {
      expect(view(peer, id).holder).toBe(winner.peerRecord.id)
      expectNear(view(peer, id).position, winner.position)
      expect(outcome(() => peer.world.move(peer.now, id, {}))).toBe(peer === winner ? 'ok' : 'forbidden')
    }
  })

  test.each(['crash', 'leave'] as const)("ends with its holder's %s, and the object is where it was last", how => {
    const stage = new Stage()
    const [ada, bo, cy] = stage.peers
    const id = stage.spawn(ada, { shared: true })
    bo.world.grab(bo.now, id)
    stage.wait(1)
    stage.carry(bo, id, [9, 1, 0], 2)
    stage.wait(3)
    stage.sim[how](bo)
    stage.wait(12)
    for (const peer of [ada, cy]) expectNear(view(peer, id).position, [9, 1, 0])
    const { all, done } = answers()
    expect(view(cy, id).holder).toBeNull()
    cy.world.grab(cy.now, id, done)
    stage.wait(2)
    expect(all).toEqual(['ok'])
  })
})

describe('a pin', () => {
  test('takes the object from a holder, who is told', () => {
    const stage = new Stage()
    const [ada, bo] = stage.peers
    const id = stage.spawn(ada, { shared: true })
    bo.world.grab(bo.now, id)
    stage.wait(2)
    ada.world.pin(ada.now, id)
    stage.wait(2)
    expect([bo.lost, stage.runners(id), view(bo, id).holder]).toEqual([[id], [ada.id], ada.peerRecord.id])
  })

  test('lets an owner drive from 2 km away, smoothly for those near, and ends with its crash', () => {
    const stage = new Stage([...TRIO, [700, 30], [1400, -30], [2000, 0]])
    const [near, owner] = [stage.peers.slice(0, 3), stage.peers[5]]
    const at = (ms: number): Vector3 => [20 * Math.cos(ms / 4000), 1, 20 * Math.sin(ms / 4000)]
    const id = owner.world.spawn(owner.now, { position: at(stage.sim.now) })
    owner.world.pin(owner.now, id)
    const drive = (): void => {
      const [x, y, z] = at(stage.sim.now)
      owner.world.move(owner.now, id, { position: [x, y, z], velocity: [-z / 4, 0, x / 4] })
    }
    stage.wait(5, drive)
    const paths = near.map(peer => [view(peer, id).position])
    const errors: number[] = []
    stage.wait(15, () => {
      drive()
      near.forEach((peer, index) => {
        paths[index].push(view(peer, id).position)
        errors.push(distance(view(peer, id).position, at(stage.sim.now)))
      })
    })
    // It goes half a metre in each step.
    const strides = paths.flatMap(path => path.slice(1).map((position, step) => distance(position, path[step])))
    expect(Math.max(...errors)).toBeLessThan(3)
    expect(Math.max(...strides)).toBeLessThan(1)
    expect(strides.filter(stride => Math.abs(stride - 0.5) < 0.2).length / strides.length).toBeGreaterThan(0.97)
    expect(stage.runners(id)).toEqual([owner.id])
    stage.sim.crash(owner)
    stage.wait(20)
    const [first, ...rest] = near.map(peer => view(peer, id))
    expect(first.holder).toBeNull()
    expect(rest).toEqual([first, first])
  })
})

test("a part keeps its view when only its parent's authority changes", () => {
  const stage = new Stage()
  const [first, , viewer] = stage.peers
  const parent = stage.spawn(first, { position: [1, 0.5, 0], behaviours: [{ type: 'counter' }] })
  const part = stage.spawn(first, { parent })
  const [before, { authority }] = [view(viewer, part), holding(viewer, parent)!]
  stage.sim.leave(first)
  stage.wait(3)
  expect(holding(viewer, parent)!.authority).not.toBe(authority)
  expect(view(viewer, part)).toBe(before)
})
