// Behaviours whose code changes while their objects live.
import { expect, test } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import { BUILT_IN } from '../../src/world/behaviours/built-in/index.js'
import type { Behaviour } from '../../src/world/index.js'
import { Stage, TRIO, view, wiringOf } from './stage.js'

const first: Behaviour<{ hits: number }> = {
  drives: ['shown'],
  state: () => ({ hits: 0 }),
  start: self => self.set({ shown: 'started' }),
  messages: { hit: self => self.set({ shown: `old ${++self.state.hits}` }) }
}

const second: Behaviour<{ health: number }> = {
  version: 2,
  drives: ['shown'],
  state: () => ({ health: 100 }),
  migrate: (state, from) => ({ health: 100 - 10 * from * (state.hits as number) }),
  start: self => self.set({ shown: 'started again' }),
  messages: { hit: self => self.set({ shown: `new ${(self.state.health -= 10)}` }) }
}

function scene() {
  const stage = new Stage(TRIO, { objects: { behaviours: { npc: first } } })
  const id = stage.spawn(stage.peers[0], { position: [1, 0, 1], behaviours: [{ type: 'npc' }] })
  const failures: string[] = []
  for (const peer of stage.peers) wiringOf(peer).host.failed = (_, __, error) => failures.push(String(error))
  const define = (peers: SimulatedPeer[], npc: object, seconds = 3): void => {
    for (const peer of peers) peer.world.setBehaviours(peer.now, { ...BUILT_IN, npc })
    stage.wait(seconds)
  }
  const hit = (peer: SimulatedPeer, seconds = 2): unknown => {
    peer.world.tell(peer.now, id, 'hit')
    stage.wait(seconds)
    return view(peer, id).props.shown
  }
  expect(hit(stage.peers[1])).toBe('old 1')
  return { stage, id, define, hit, failures }
}

test('a peer with newer code takes the object over and migrates it once, and the older ones leave it alone', () => {
  const { stage, id, define, hit, failures } = scene()
  const [near, far, third] = stage.peers
  define([far], second)
  expect(hit(near)).toBe('new 80')
  stage.wait(70)
  expect([hit(third), stage.runners(id)]).toEqual(['new 70', [far.id]])
  stage.sim.leave(far)
  stage.wait(10)
  expect([stage.runners(id), hit(near)]).toEqual([[], 'new 70'])
  expect(near.world.diagnosis.unrun(near.now)).toMatchObject([{ problem: 'old-behaviour', behaviour: 'npc' }])
  define([near], second, 10)
  expect([view(third, id).props.shown, stage.runners(id), failures]).toEqual(['new 60', [near.id], []])
})

test('code of the same version replaces the old at once, with its state', () => {
  const { stage, define, hit } = scene()
  const messages: typeof first.messages = { hit: self => self.set({ shown: `other ${++self.state.hits}` }) }
  define(stage.peers, { ...first, messages }, 0)
  expect(hit(stage.peers[2])).toBe('other 2')
})

test('without migrate, a new version gets its further fields from state', () => {
  const { stage, define, hit } = scene()
  const messages: typeof first.messages = { hit: self => self.set({ shown: self.state }) }
  define(stage.peers, { ...first, version: 2, state: () => ({ hits: 0, mood: 'calm' }), messages })
  expect(hit(stage.peers[2])).toEqual({ hits: 1, mood: 'calm' })
})

test.each([
  ['throws', (state: object) => Object.assign(state, { hits: 99 }).constructor.none(), /none/],
  ['returns nothing', () => {}, /must return/],
  ['returns too much', () => ({ health: 1, notes: 'x'.repeat(5000) }), /bytes/]
])('a migrate that %s is reported, and the state waits for one that works', (_, migrate, problem) => {
  const { stage, define, hit, failures } = scene()
  define(stage.peers, { ...second, migrate })
  expect(failures[0]).toMatch(problem)
  define(stage.peers, second)
  expect(hit(stage.peers[2])).toBe('new 80')
})

test("a further driven property counts for an existing object once the founder's revision lists it", () => {
  const { stage, id, define, hit, failures } = scene()
  const messages: typeof first.messages = { hit: self => self.set({ shown: 'hurt', mood: 'angry' }) }
  define(stage.peers, { ...first, drives: ['shown', 'mood'], messages })
  expect(hit(stage.peers[1])).not.toBe('hurt')
  expect(failures).toEqual([expect.stringMatching(/"mood" is new under drives.*founder/)])
  const firstScene = { gravity: 9.81, objects: [] }
  const edition = { firstScene, scene: { ...firstScene, drives: { npc: ['mood'] } }, revision: 1 }
  for (const peer of stage.peers) peer.world.revise(peer.now, { ...edition, rules: wiringOf(peer).rules })
  hit(stage.peers[1], 20)
  expect(stage.peers.map(peer => view(peer, id).props.mood)).toEqual(['angry', 'angry', 'angry'])
  expect(stage.peers.some(peer => wiringOf(peer).archiver.isSaved(wiringOf(peer).store.objects.get(id)!))).toBe(true)
})
