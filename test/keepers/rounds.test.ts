// What commits cost, and the rounds in which one signature says yes to many transactions.
import { expect, test, vi } from 'vitest'
import { bytesPerCommit } from '../../experiments/bench/simulated/commit-bytes.js'
import { Malformed } from '../../overlay/index.js'
import type { SimulatedPeer } from '../../sim/index.js'
import { certify } from '../../src/wire/certificates.js'
import { MAX_DEPTH, rootOf, treeOf } from '../../src/wire/merkle.js'
import { VoteChecker } from '../../src/wire/vote-checker.js'
import { wiringOf } from '../objects/stage.js'
import { Bank } from './bank.js'

const ledgerOf = (peer: SimulatedPeer) => wiringOf(peer).keepers.ledger

function threeVoters(): Bank {
  const bank = new Bank(4).fund()
  bank.name(bank.peers[1], bank.peers[2])
  return bank
}

test('among five voters, a payment takes under 10 kB and a trade under 30', () => {
  const { payment, trade } = bytesPerCommit(1)
  expect(payment).toBeLessThan(10_000)
  expect(trade).toBeLessThan(30_000)
})

test('each leaf of a tree leads to its root by its own path alone', () => {
  for (let count = 1; count <= 2 ** MAX_DEPTH; count++) {
    const leaves = Array.from({ length: count }, (_, index) => String(index).padStart(64, 'f'))
    const { root, paths } = treeOf(leaves)
    expect(leaves.map((leaf, index) => rootOf(leaf, paths[index]))).toEqual(leaves.map(() => root))
    expect(rootOf('e'.repeat(64), paths[0])).not.toBe(root)
  }
})

test('a signature is checked once, and then passes for no other signer or statement', () => {
  const [said, signature] = [Uint8Array.of(1), new Uint8Array(64)]
  const check = vi.fn().mockReturnValueOnce(true).mockReturnValue(false)
  const { verify } = new VoteChecker(check)
  expect([verify('ann', said, signature), verify('ann', said, signature), check.mock.calls.length]).toEqual([
    true,
    true,
    1
  ])
  for (const _ of [1, 2]) {
    expect(verify('bob', said, signature)).toBe(false)
    expect(verify('ann', Uint8Array.of(2), signature)).toBe(false)
    expect(verify('ann', said, signature.with(63, 1))).toBe(false)
  }
})

test('transactions that come together share their signatures, and each needs its own path', () => {
  const bank = threeVoters()
  const [author, stranger] = [bank.peers[3], bank.peers[1]]
  const counters = Array.from({ length: 40 }, (_, index) => `${author.peerRecord.id}/c${index}`)
  const results = counters.map(counter => bank.start(author, t => t.issue(counter, 1)))
  bank.wait(3)
  expect(new Set(results.map(({ code }) => code))).toEqual(new Set(['ok']))
  const certificates = counters.map(
    one => ledgerOf(stranger).table.read(`count/${author.peerRecord.id}/${one}`).certificate!
  )
  expect(new Set(certificates.map(({ votes }) => votes[0].signatures[0].signature.join())).size).toBe(2)
  const [{ proposal, votes }, other] = certificates
  const { proofs } = wiringOf(stranger)
  for (const forged of [other.votes, [{ ...votes[0], path: [] }], [{ ...votes[0], path: votes[0].path.slice(1) }]])
    expect(() => proofs.readProof(certify(proposal, forged, []))).toThrow(Malformed)
})

test('a leader that hides a double spend in a round gets no yes for it', () => {
  const bank = threeVoters()
  const [leader, ann, bob, payer] = bank.peers
  ledgerOf(leader).shards.replicas.all[0].lockTable.isFree = () => true
  const results = [ann, bob].map(({ peerRecord }) => bank.start(payer, t => t.pay('coins', 100, peerRecord.id)))
  bank.wait(20)
  expect(results.filter(({ code }) => code === 'ok').length).toBeLessThan(2)
})
