// What a modified visitor might try on the machinery around the ledger: its lock table, its roster and its recoveries.
import { expect, test, vi } from 'vitest'
import type { Message } from '../../src/messaging/messages.js'
import { Malformed } from '../../overlay/index.js'
import type { SimulatedPeer } from '../../sim/index.js'
import type { RecoveryReport } from '../../src/world/index.js'
import { certify, readCertificate } from '../../src/wire/certificates.js'
import { reportOf } from '../../src/keepers/ledger/former.js'
import { wiringOf } from '../objects/stage.js'
import { Bank } from './bank.js'
import { Cheat } from './cheat.js'

const ledgerOf = (peer: SimulatedPeer) => wiringOf(peer).keepers.ledger
const countKey = (bank: Bank, { peerRecord }: SimulatedPeer): string =>
  `count/${peerRecord.id}/${bank.peers[0].peerRecord.id}/coins`
const recover = (bank: Bank, peer: SimulatedPeer): RecoveryReport =>
  bank.finish<RecoveryReport>(done => peer.world.keeping.recover(peer.now, bank.sim.now, done)).value!

function forget(peer: SimulatedPeer): void {
  const { shards: groups, table, copies } = ledgerOf(peer)
  for (const replica of groups.replicas.all) groups.replicas.retire(replica)
  for (const records of [table, copies.records]) for (const key of records.keys) records.drop(key)
}

test('a certificate cannot be padded, and its votes fit no other transaction with the same id', () => {
  const bank = new Bank(3).fund()
  const { proofs } = wiringOf(bank.peers[0])
  const { proposal, votes, bytes } = ledgerOf(bank.peers[0]).table.read(countKey(bank, bank.peers[1])).certificate!
  const [vote] = votes
  const doubled = { ...vote, signatures: [...vote.signatures, ...vote.signatures] }
  for (const padded of [[vote, vote], [doubled]])
    expect(() => proofs.readProof(certify(proposal, padded, []))).toThrow(Malformed)
  const readAs = (hash: string) => () =>
    readCertificate(bytes, () => ({ ...proposal, hash }), proofs.verify, proofs.provenance)
  expect(readAs(proposal.hash)).not.toThrow()
  expect(readAs(proposal.id.padEnd(64, '0'))).toThrow(Malformed)
})

test("saved values cannot take the records' room", () => {
  const bank = new Bank(4).fund()
  const [host, ann, , eve] = bank.peers
  Object.assign(wiringOf(host).quota, { bytes: 1 << 20 })
  for (let i = 0; i < 256; i++) eve.world.keeping.save(eve.now, `key${i}`, 'x'.repeat(3990), 1, () => {})
  bank.wait(15)
  expect([host.world.keeping.stats.problem, bank.pay(ann, 1, bank.join([0, 0])).code]).toEqual(['quota', 'ok'])
})

test("a former keeper's decrees, however high their numbers, neither drop a keeper nor keep one", () => {
  const bank = new Bank(5)
  const [founder, ann, bob, eve] = bank.peers
  for (const undo of [false, true]) bank.decree(founder, { keeper: eve.peerRecord.id, undo })
  bank.wait(3)
  const { decrees, ledger } = wiringOf(eve).keepers
  vi.spyOn(ledger, 'voters', 'get').mockReturnValue([eve.peerRecord.id])
  for (let i = 0; i < 9; i++) decrees.issue({ keeper: ann.peerRecord.id, undo: true })
  bank.wait(3)
  bank.name(ann, bob)
  bank.decree(founder, { keeper: ann.peerRecord.id, undo: true })
  bank.wait(5)
  expect(bank.voters()).toEqual(['0'])
})

test('a peer that never ends its answers does not keep a recovery from ending', () => {
  const bank = new Bank(4).fund()
  const [host, ann, , eve] = bank.peers
  const { messenger } = wiringOf(eve)
  const send = messenger.send.bind(messenger) as (to: unknown, said: Message) => void
  const page = { source: 'titles', bundle: { items: [], proofs: [] } } as const
  messenger.send = (to: unknown, said: Message) =>
    send(to, said.kind === 'surveyed' && said.index > 0 ? { ...said, page } : said)
  expect(recover(bank, host)).toMatchObject({ peers: 3, isComplete: true })
  expect(bank.count(ann).value).toBe(100)
})

test('a recovery takes no half of a payment', () => {
  const bank = new Bank(6).fund()
  const [first, ann, bob, cy, eve, accomplice] = bank.peers
  bank.name(ann, bob)
  bank.sim.crash(first)
  bank.pay(eve, 100, accomplice)
  const { certificate } = ledgerOf(eve).copies.records.read(countKey(bank, eve))
  const replica = { ...reportOf(ledgerOf(ann).shards.replicas.all[0]), stateTerm: 9, cases: [] }
  for (const peer of [ann, bob, cy, accomplice]) bank.sim.crash(peer)
  const { former } = ledgerOf(eve)
  forget(eve)
  former.setMeta({ known: [], retired: [], replicas: [replica] })
  former.records.replace(countKey(bank, accomplice), certificate!)
  const founder = bank.sim.restart(first, { via: eve })
  bank.wait(8)
  recover(bank, founder)
  expect([eve, accomplice].map(holder => bank.count(founder, holder).value)).toEqual([0, 200])
})

test("the handover of an old world takes nothing from a visitor's replica", () => {
  const bank = new Bank(6).fund()
  const [host, ann, , , , eve] = bank.peers
  const forged = new Cheat(eve).certify([[countKey(bank, eve), 7, 1e6, 1e6]], false)
  // As they are after their first start with folders of format 1.
  for (const peer of bank.peers) {
    const { proofs, keepers } = wiringOf(peer)
    const { former, shards: groups, table, epochs } = keepers.ledger
    Object.assign(proofs.provenance, { needsDescent: false })
    Object.assign(keepers.options, { worldFormat: 1 })
    former.takeOver(groups.replicas.all, table)
    forget(peer)
    groups.directory.clear()
    epochs.current = undefined
  }
  ledgerOf(eve).former.setMeta(ledgerOf(host).former.meta)
  ledgerOf(eve).former.records.replace(countKey(bank, eve), forged)
  bank.wait(15)
  expect(bank.count(ann, eve)).toMatchObject({ code: 'unreachable', why: 'handover' })
  expect(recover(bank, host)).toMatchObject({ leftOut: 1 })
  expect(bank.count(ann, eve).value).toBe(100)
})
