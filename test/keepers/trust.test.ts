import { describe, expect, test, vi } from 'vitest'
import type { Message } from '../../src/messaging/messages.js'
import type { SimulatedPeer } from '../../sim/index.js'
import type { Decree, Home, ObjectChanges, ObjectOptions } from '../../src/world/index.js'
import { wiringOf, inSight, outcome, view } from '../objects/stage.js'
import { Bank } from './bank.js'

function claim(
  bank: Bank,
  peer: SimulatedPeer,
  wish: Parameters<typeof peer.world.keeping.claimHome>[1]
): { code: string; value?: Home } {
  const result = bank.finish<Home | undefined>(done => peer.world.keeping.claimHome(peer.now, wish, done))
  bank.wait(2)
  return result
}

function decree(bank: Bank, peer: SimulatedPeer, given: Decree): string {
  const code = outcome(() => peer.world.keeping.decree(peer.now, given, () => {}))
  bank.wait(4)
  return code
}

describe('homes', () => {
  test('only its owner and guests build on a plot, and a person has one', () => {
    const bank = new Bank()
    const [, ann, guest, stranger] = bank.peers
    const build = (peer: SimulatedPeer): string => outcome(() => peer.world.spawn(peer.now, { position: [3, 0, 3] }))
    const { value } = claim(bank, ann, { position: [1, 0, 1], guests: [guest.peerRecord.id] })
    expect(value).toEqual({
      owner: ann.peerRecord.id,
      position: [6.25, 0, 6.25],
      size: 12.5,
      guests: [guest.peerRecord.id]
    })
    expect(bank.transact(stranger, t => t.home(ann.peerRecord.id)).value).toEqual(value)
    expect(claim(bank, stranger, { position: [2, 0, 2] }).code).toBe('taken')
    expect([ann, guest, stranger].map(build)).toEqual(['ok', 'ok', 'forbidden'])
    expect(claim(bank, ann, { position: [-5, 0, -5] }).code).toBe('ok')
    expect(build(stranger)).toBe('ok')
    expect(claim(bank, guest, { position: [1, 0, 1] }).code).toBe('taken')
  })

  test('nothing is stretched, turned or extended across a plot; what a modified peer puts there is hidden', () => {
    const bank = new Bank()
    const [, ann, bo] = bank.peers
    claim(bank, ann, { position: [1, 0, 1] })
    const spawn = (options: ObjectOptions): string => bo.world.spawn(bo.now, options)
    const set = (id: string, changes: ObjectChanges): string => outcome(() => bo.world.set(bo.now, id, changes))
    const post = spawn({ shape: 'cylinder', position: [-3, 1, -3], body: 'fixed' })
    expect(set(post, { size: [40, 2, 40] })).toBe('forbidden')
    expect(set(post, { scale: 40 })).toBe('forbidden')
    // Its box would reach over the corner, but it is round.
    expect(set(post, { size: [9, 2, 9] })).toBe('ok')
    expect(set(post, { shape: 'box' })).toBe('forbidden')
    const wall = spawn({ position: [-0.01, 1, 6], size: [0.25, 2, 10] })
    expect(set(wall, { rotation: [0, Math.SQRT1_2, 0, Math.SQRT1_2] })).toBe('forbidden')
    expect(outcome(() => spawn({ position: [-3, 1, 6], size: [20, 1, 1] }))).toBe('forbidden')
    const hut = spawn({ shape: 'none', position: [-12, 0, 6] })
    const porch = spawn({ parent: hut, position: [8, 0, 0] })
    expect(outcome(() => spawn({ parent: hut, position: [18, 0, 0] }))).toBe('forbidden')
    expect(set(hut, { position: [-2, 0, 6] })).toBe('forbidden')
    bank.wait(3)
    const seen = (): boolean[] => [post, wall, porch].map(id => inSight(ann).includes(id))
    expect(seen()).toEqual([true, true, true])

    vi.spyOn(wiringOf(bo).plots, 'checkChange').mockReturnValue()
    set(post, { size: [40, 2, 40] })
    set(hut, { position: [-2, 0, 6] })
    bank.wait(5)
    expect(seen()).toEqual([false, true, false])
    set(hut, { position: [-12, 0, 6] })
    bank.wait(5)
    expect(seen()).toEqual([false, true, true])
  })

  test('a builder sees what reaches over a plot and is hidden from others, and mends it step by step', () => {
    const bank = new Bank()
    const [, ann, bo] = bank.peers
    claim(bank, ann, { position: [1, 0, 1], guests: [bo.peerRecord.id] })
    const [floor, beam] = [1, 2].map(y => bo.world.spawn(bo.now, { position: [-3, y, -3], size: [20, 1, 20] }))
    claim(bank, ann, { position: [1, 0, 1], guests: [] })
    bank.wait(5)
    const seen = (): boolean[] => [ann, bo].flatMap(peer => [floor, beam].map(id => inSight(peer).includes(id)))
    expect(seen()).toEqual([false, false, true, true])
    const set = (changes: ObjectChanges): string => outcome(() => bo.world.set(bo.now, floor, changes))
    expect([set({ size: [24, 1, 20] }), set({ position: [1, 1, 1], size: [1, 1, 1] })]).toEqual([
      'forbidden',
      'forbidden'
    ])
    expect([set({ size: [10, 1, 20] }), set({ size: [10, 1, 4] })]).toEqual(['ok', 'ok'])
    bo.world.remove(bo.now, beam)
    bank.wait(5)
    expect(seen()).toEqual([true, false, true, false])
  })

  test('what reached over a plot before a claim that did not look for it stays in sight', () => {
    const bank = new Bank()
    const [founder, ann, bo] = bank.peers
    const floor = bo.world.spawn(bo.now, { position: [-3, 1, 6], size: [20, 1, 1] })
    const hut = bo.world.spawn(bo.now, { shape: 'none', position: [-12, 0, 6] })
    const porch = bo.world.spawn(bo.now, { parent: hut, position: [18, 0, 0] })
    const inside = bo.world.spawn(bo.now, { position: [6, 1, 6] })
    // As version 0.1 claims.
    const { editor, plots } = wiringOf(ann)
    const spawn = editor.spawn.bind(editor)
    vi.spyOn(editor, 'spawn').mockImplementation(options => spawn({ ...options, size: undefined }))
    vi.spyOn(plots, 'checkVacant').mockReturnValue()
    expect(claim(bank, ann, { position: [1, 0, 1] }).code).toBe('ok')
    bank.wait(5)
    for (const peer of [founder, ann, bo])
      expect([floor, porch, inside].map(id => inSight(peer).includes(id))).toEqual([true, true, false])
    expect([30, 10].map(x => outcome(() => bo.world.set(bo.now, floor, { size: [x, 1, 1] })))).toEqual([
      'forbidden',
      'ok'
    ])
  })

  test("a plot that another's shape reaches over is not vacant", () => {
    const bank = new Bank()
    const [, ann, bo] = bank.peers
    bo.world.spawn(bo.now, { position: [-3, 1, 6], size: [20, 1, 1] })
    bank.wait(3)
    expect(claim(bank, ann, { position: [1, 0, 1] }).code).toBe('taken')
  })

  test('what a former guest has built is hidden from everyone, until the home is given up', () => {
    const bank = new Bank()
    const [, ann, guest] = bank.peers
    claim(bank, ann, { position: [1, 0, 1], guests: [guest.peerRecord.id] })
    const id = bank.spawn(guest)
    const viewers = (): number => bank.sim.peers.filter(peer => inSight(peer).includes(id)).length
    claim(bank, ann, { position: [1, 0, 1], guests: [] })
    bank.join([0, 0], 8)
    expect(viewers()).toBe(0)
    expect(claim(bank, ann, null).code).toBe('ok')
    expect(viewers()).toBe(7)
  })
})

describe('decrees', () => {
  test("a moderator's removal reaches a latecomer, and falls with the moderator", () => {
    const bank = new Bank()
    const [founder, moderator, ann] = bank.peers
    const id = bank.spawn(ann)
    expect(decree(bank, moderator, { remove: id })).toBe('forbidden')
    expect(decree(bank, founder, { moderator: moderator.peerRecord.id })).toBe('ok')
    expect(decree(bank, moderator, { ban: founder.peerRecord.id })).toBe('forbidden')
    expect(decree(bank, moderator, { remove: id })).toBe('ok')
    bank.join([0, 0])
    expect(bank.sim.peers.flatMap(inSight)).toEqual([])
    decree(bank, founder, { moderator: moderator.peerRecord.id, undo: true })
    expect(bank.sim.peers.flatMap(inSight)).toHaveLength(7)
  })

  test('a banned person loses its links, its replica and its objects, also after a restart', () => {
    const bank = new Bank(7)
    const [founder] = bank.peers
    const vandal = bank.sets()[0].peers.find(peer => peer !== founder)!
    bank.spawn(vandal)
    decree(bank, founder, { ban: vandal.peerRecord.id })
    const back = bank.sim.restart(bank.peers.findLast(peer => peer !== vandal)!)
    bank.wait(10)
    expect(bank.sim.peers.map(peer => bank.sim.look(peer).length).sort((a, b) => a - b)).toEqual([0, 5, 5, 5, 5, 5, 5])
    expect(bank.sets().find(({ repairs }) => repairs === 0)!.peers).not.toContain(vandal)
    expect([founder, back].flatMap(inSight)).toEqual([])
  })

  test.each([false, true])("a neighbour can bring in a person's events and requests, unless banned (%s)", isBanned => {
    const bank = new Bank(3)
    const [founder, vandal, accomplice] = bank.peers
    const id = bank.spawn(founder, { shared: true, behaviours: [{ type: 'counter' }] })
    founder.world.pin(founder.now, id)
    bank.wait(2)
    const keep = vi.spyOn(wiringOf(vandal).eventLog, 'keep').mockReturnValue([])
    const send = vi.spyOn(wiringOf(vandal).messenger, 'send').mockReturnValue()
    vi.spyOn(wiringOf(vandal).multicast, 'send').mockReturnValue()
    vandal.world.emit(vandal.now, id, 'abuse', null)
    vandal.world.tell(vandal.now, id, 'add')
    bank.wait(0.2)
    bank.sim.crash(vandal)
    if (isBanned) decree(bank, founder, { ban: vandal.peerRecord.id })
    const [{ messenger }, to] = [wiringOf(accomplice), wiringOf(founder).neighbours.self]
    messenger.send(
      to,
      send.mock.calls.map(([, said]) => said as Message).find(said => said.kind === 'requests')!
    )
    messenger.send(to, { kind: 'events', ageMs: 0, batch: keep.mock.calls[0][0].bytes })
    bank.wait(2)
    expect(founder.events.some(({ name }) => name === 'abuse')).toBe(!isBanned)
    expect(view(founder, id).props.count ?? 0).toBe(isBanned ? 0 : 1)
  })
})
