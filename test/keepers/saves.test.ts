import { describe, expect, test } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import { MAX_SAVED_BYTES, MAX_SAVED_KEYS, type Json } from '../../src/world/index.js'
import { outcome } from '../objects/stage.js'
import { Bank, type Result } from './bank.js'

const save = (bank: Bank, peer: SimulatedPeer, key: string, value: Json, wallClockMs = bank.sim.now): string =>
  bank.finish(done => peer.world.keeping.save(peer.now, key, value, wallClockMs, done)).code
const saved = (bank: Bank, reader: SimulatedPeer, key: string, owner = reader): Result<Json> =>
  bank.finish(done => reader.world.keeping.saved(reader.now, key, owner.peerRecord.id, done))

describe('saved values', () => {
  test('anyone reads the last, and null where there is none', () => {
    const bank = new Bank(7)
    const [ann, bob] = bank.outsiders()
    expect(saved(bank, bob, 'level', ann)).toMatchObject({ code: 'ok', value: null })
    for (const level of [1, { at: [2] }]) {
      expect(save(bank, ann, 'level', level)).toBe('ok')
      expect(saved(bank, bob, 'level', ann).value).toEqual(level)
    }
  })

  test('need no quorum, are on three disks when acknowledged, and reach a new device', () => {
    const bank = new Bank(7)
    const [ann] = bank.outsiders()
    bank.sim.crash(bank.peers[0])
    expect(save(bank, ann, 'level', 3)).toBe('ok')
    const holders = bank.sim.peers.filter(({ disk }) => [...disk.stored.keys()].some(key => key.endsWith('/level')))
    expect(holders.length).toBeGreaterThanOrEqual(3)
    const device = bank.sim.restart(ann, { wipe: true })
    bank.wait(5)
    expect(saved(bank, device, 'level').value).toBe(3)
  })

  test('are refused, and never null, among strangers who have never had them; and are there when the host is back', () => {
    const bank = new Bank(4)
    const [host, ann] = bank.peers
    save(bank, ann, 'level', 3)
    for (const peer of bank.peers) bank.sim.crash(peer)
    const device = bank.sim.restart(ann, { wipe: true })
    bank.join([0, 0], 0)
    for (const seconds of [0, 60, 700]) {
      bank.wait(seconds)
      expect(saved(bank, device, 'level').code).toBe('unreachable')
    }
    bank.sim.restart(host)
    bank.wait(10)
    expect([saved(bank, device, 'level').value, saved(bank, device, 'other')]).toMatchObject([
      3,
      { code: 'ok', value: null }
    ])
  })

  test('a peer that is alone saves, and reads its own', () => {
    const bank = new Bank(3)
    const ann = bank.peers[2]
    bank.sim.partition({ inside: [ann] })
    expect([save(bank, ann, 'level', 3), saved(bank, ann, 'level').value]).toEqual(['ok', 3])
  })

  test('a save stands over an earlier one from a device whose clock was ahead', () => {
    const bank = new Bank(7)
    const [ann, bob] = bank.outsiders()
    save(bank, ann, 'name', 'old', 2 ** 42)
    const device = bank.sim.restart(ann, { wipe: true })
    bank.wait(5)
    save(bank, device, 'name', 'new')
    expect(saved(bank, bob, 'name', ann).value).toBe('new')
  })

  test('bad keys, large values and too many keys are refused at once', () => {
    const bank = new Bank(1)
    const [{ world, now }] = bank.peers
    const attempt = (key: string, value: unknown): string =>
      outcome(() => world.keeping.save(now, key, value as Json, 1, () => {}))
    expect([attempt('a/b', 1), attempt('', 1), attempt('a', NaN), attempt('a', 'x'.repeat(MAX_SAVED_BYTES))]).toEqual([
      'bad-option',
      'bad-option',
      'bad-option',
      'too-large'
    ])
    const outcomes = Array.from({ length: MAX_SAVED_KEYS + 1 }, (_, i) => attempt(`key${i}`, i))
    expect([outcomes.at(-2), outcomes.at(-1), attempt('key0', 1)]).toEqual(['ok', 'too-large', 'ok'])
  })
})
