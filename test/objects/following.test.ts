import { expect, test } from 'vitest'
import { createSimulation } from '../../testing/index.js'
import type { SimulatedPeer } from '../../sim/index.js'
import type { ObjectView } from '../../src/world/index.js'
import { payloadOf } from '../../src/messaging/router.js'
import { distance } from '../../src/model/maths.js'
import { Bank } from '../keepers/bank.js'
import { expectNear, messagesIn, outcome, view, wiringOf } from './stage.js'

/** The founder and two others at the origin, three in a village 2 km away, and a watcher with two neighbours 4 km away. */
function country(): { bank: Bank; villagers: SimulatedPeer[]; watcher: SimulatedPeer } {
  const bank = new Bank(3)
  const [watcher] = [0, 1, 2].map(i => bank.join([4000 + 9 * i, 7 * i * i], 0.5))
  const villagers = [0, 1, 2].map(i => bank.join([2000 + 11 * i, 5 * i * i], 0.5))
  bank.wait(8)
  return { bank, villagers, watcher }
}

const follow = (bank: Bank, peer: SimulatedPeer, id: string) =>
  bank.finish<ObjectView>(done => peer.world.follow(peer.now, id, done))
const followed = (peer: SimulatedPeer) => peer.world.followed(peer.now)

test('a follower gets one object by its id, and neither holds nor hears the others', () => {
  const { bank, villagers, watcher } = country()
  const [ann] = villagers
  const [flag, ...others] = Array.from({ length: 60 }, (_, i) =>
    ann.world.spawn(ann.now, { position: [2001 + i / 10, 0, 1], props: { score: 0 } })
  )
  bank.wait(5)
  const heardDuring = (action: (step: number) => void): number => {
    const before = bank.tap(watcher).payloads.length
    bank.wait(5, action)
    // Envelopes are its share of the keepers' work.
    const heard = bank
      .tap(watcher)
      .payloads.slice(before)
      .flatMap(messagesIn)
      .filter(({ kind }) => kind !== 'envelope')
    return payloadOf(...heard).length
  }
  const bustle = (step: number) => ann.world.set(ann.now, others[step % 59], { props: { score: step } })
  expect(follow(bank, watcher, flag)).toMatchObject({ code: 'ok', value: { props: { score: 0 } } })
  expect(heardDuring(bustle)).toBeLessThan(150)
  expect([...wiringOf(watcher).store.objects.keys()]).toEqual([flag])
  expect([watcher.world.look(watcher.now), watcher.world.stats.topics]).toEqual([[], 0])

  for (let score = 1; score <= 6; score++) {
    ann.world.set(ann.now, flag, { props: { score } })
    bank.wait(0.7)
    expect(followed(watcher)).toMatchObject([{ props: { score } }])
  }
  watcher.world.unfollow(watcher.now, flag)
  bank.wait(5)
  const edit = (step: number) => ann.world.set(ann.now, flag, { props: { score: step } })
  expect(heardDuring(edit)).toBeLessThan(20)
  bank.wait(60)
  expect([followed(watcher), wiringOf(watcher).store.objects.size]).toEqual([[], 0])
})

test("a part is followed through its parent's journey, a crash of all near it, a partition, and its removal", () => {
  const { bank, villagers, watcher } = country()
  const [ann] = villagers
  const cart = bank.spawn(ann, { position: [2000, 0, 0], shared: true })
  const lamp = ann.world.spawn(ann.now, { parent: cart, position: [0, 1, 0], shared: true })
  expect(follow(bank, watcher, lamp).code).toBe('ok')
  expect(followed(watcher).map(({ id }) => id)).toEqual([cart, lamp])

  ann.world.grab(ann.now, cart)
  bank.wait(1)
  let worst = 0
  bank.walk([ann], [160, 0], 8, () => {
    ann.world.move(ann.now, cart, { position: ann.position, velocity: ann.velocity })
    worst = Math.max(worst, distance(view(watcher, cart).position, ann.position))
  })
  expect(worst).toBeLessThan(5)
  ann.world.release(ann.now, cart, { position: [2160, 0, 0] })
  bank.wait(4)
  expectNear(view(watcher, lamp).worldPosition, [2160, 1, 0])

  for (const peer of villagers) bank.sim.crash(peer)
  bank.wait(12)
  const newcomer = bank.join([2160, 5], 1)
  bank.until(() => !!newcomer.world.find(newcomer.now, lamp), 60)
  newcomer.world.set(newcomer.now, lamp, { props: { lit: true } })
  bank.until(() => view(watcher, lamp).props.lit === true, 4)

  bank.sim.partition({ inside: [watcher] })
  newcomer.world.set(newcomer.now, cart, { position: [0, 0, 0] })
  bank.wait(8)
  bank.sim.crash(newcomer)
  bank.sim.heal()
  bank.until(() => view(watcher, lamp).worldPosition[0] === 0, 60)

  const owner = bank.sim.restart(ann, { position: [5, 0, 5] })
  bank.until(() => !!owner.world.find(owner.now, cart))
  owner.world.remove(owner.now, cart)
  bank.until(() => followed(watcher).length === 0, 2)
  expect([follow(bank, watcher, lamp).code, follow(bank, watcher, '0'.repeat(24)).code]).toEqual([
    'unknown-object',
    'unknown-object'
  ])
  expect(outcome(() => follow(bank, watcher, 'no such name'))).toBe('unknown-object')
})

test('a followed object comes and goes by the usual events, through an inventory and with its maker', async () => {
  const sim = createSimulation()
  const scene = { objects: [{ name: 'board', position: [3000, 0, 0], shared: true, props: { round: 1 } }] }
  const ann = await sim.enterWorld({ world: { scene }, data: 'ann', at: [3000, 0, 5] })
  const cy = await sim.enterWorld({ invite: ann.invite })
  const bo = await sim.enterWorld({ invite: ann.invite })
  const pet = await cy.spawn({ name: 'pet', position: [3001, 0, 0], lasting: false })
  await sim.until(() => bo.object(pet.id))
  await bo.follow('pet')
  await bo.teleport([0, 0, 0])
  const told: string[] = []
  bo.on('add', ({ name }) => told.push(`+${name}`))
  bo.on('remove', ({ name }) => told.push(`-${name}`))
  bo.on('change', ({ object, props }) => props.length > 0 && told.push(`${object.name}.${props.join()}`))
  const hear = (...events: string[]) =>
    sim.until(() => told.length >= events.length, 40).then(() => expect(told.splice(0)).toEqual(events))

  await hear('+pet')
  const board = await bo.follow('board')
  expect(told.splice(0)).toEqual(['+board'])
  await ann.object('board')!.set({ props: { round: 2 } })
  await hear('board.round')
  await sim.run(70)
  expect([board.props.round, bo.object('board'), bo.look().objects]).toEqual([2, board, []])

  const sword = await ann.spawn({ name: 'sword', position: [3002, 0, 0] })
  await bo.follow(sword.id)
  await hear('+sword')
  await sword.take()
  await hear('-sword')
  await ann.drop(sword.id, [-5000, 0, 0])
  await hear('+sword')
  expect(bo.object(sword.id)!.position).toEqual([-5000, 0, 0])
  sim.crash(cy)
  await hear('-pet')
  bo.unfollow('board')
  await hear('-board')
  await bo.teleport([3000, 0, 0])
  await hear('+board')
  sim.close()
})
