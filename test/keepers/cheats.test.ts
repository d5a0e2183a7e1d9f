// A modified peer is an honest one whose insides the test reaches into.
import { describe, expect, test, vi } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import { Core } from '../../src/world/core.js'
import { charterOf } from '../../src/world/keepers/charters.js'
import { positionOf, RING } from '../../src/world/keepers/ring.js'
import { certify, signProposal, voteStatement, type Line } from '../../src/world/ledger/certificates.js'
import { Settlement } from '../../src/world/ledger/settlement.js'
import { MAX_COUNT } from '../../src/world/records/codec.js'
import type { Sheet } from '../../src/world/records/records.js'
import { view } from '../objects/stage.js'
import { Bank } from './bank.js'

type Row = [key: string, version: number, before: unknown, after: unknown]

class Cheat {
  readonly core: Core

  constructor(readonly peer: SimulatedPeer) {
    const spy = vi.spyOn(Core.prototype, 'reach')
    peer.world.look(peer.now)
    this.core = spy.mock.contexts[0] as Core
    spy.mockRestore()
  }

  /** A set of its own for the whole ring. */
  get charter() {
    return charterOf({
      era: 1,
      reseats: 0,
      number: 0,
      splits: 0,
      low: 0,
      high: RING,
      members: [this.core.keepers.member]
    })
  }

  propose(rows: Row[], anchorOf: (key: string) => Pick<Line, 'anchor' | 'stamp'>): Sheet {
    const { sheets, host, person: by } = this.core
    const lines = rows.map(([key, version, before, after]) => ({
      key,
      version,
      before: JSON.stringify(before),
      after: JSON.stringify(after),
      ...anchorOf(key)
    }))
    return sheets.readProof(signProposal({ by, nonce: 0, lines, offer: undefined }, body => host.sign(body)))
  }

  vote({ proposal }: Sheet) {
    const signature = this.core.host.sign(voteStatement(proposal!.id, this.charter, 0, true))
    return { charter: this.charter, term: 0, isYes: true, signatures: [{ index: 0, signature }] }
  }

  /** Certified by itself, and sent to the true keepers in every way that they take certificates. */
  certify(rows: Row[]): Sheet {
    const { sheets, keepers, now } = this.core
    const proposal = this.propose(rows, () => ({ anchor: this.charter.id, stamp: 0 }))
    const certificate = sheets.readProof(certify(proposal.proposal!, [this.vote(proposal)], []))
    for (const [key] of rows) {
      const bundle = { items: [{ key, hash: 1, marks: [certificate.mark] }], proofs: [certificate.bytes] }
      keepers.errands.ask(positionOf(key), { kind: 'save', hashes: [], bundle }, now + 5000, () => {})
      keepers.errands.ask(positionOf(key), { kind: 'commit', certificate: certificate.bytes }, now + 5000, () => {})
    }
    return certificate
  }
}

function stage(count = 8): { bank: Bank; eve: Cheat; bob: SimulatedPeer } {
  const bank = new Bank(count)
  const [peer, bob] = bank.peers.filter(one => bank.seats(one).length === 0)
  return { bank, eve: new Cheat(peer), bob }
}

const held = { held: true, shared: false, region: '0,0' }

describe('a former owner', () => {
  test('can no longer edit or remove, though its peer ignores the gift', () => {
    const { bank, eve, bob } = stage()
    const id = bank.spawn(eve.peer, { props: { paint: 'red' } })
    bank.transact(eve.peer, t => t.give(id, bob.card.id))
    bank.wait(2)
    const entry = eve.core.store.entries.get(id)!
    entry.objection = () => undefined
    entry.mayEdit = () => true
    eve.peer.world.set(eve.peer.now, id, { props: { paint: 'black' } })
    bank.wait(1)
    eve.peer.world.remove(eve.peer.now, id)
    bank.wait(12)
    const honest = [bank.join([0, 0]), ...bank.peers.filter(peer => peer !== eve.peer)]
    for (const peer of honest) expect(view(peer, id)).toMatchObject({ owner: bob.card.id, props: { paint: 'red' } })
  })

  test('cannot give it again with keepers of its own, even to those who hear of that first', () => {
    const { bank, eve, bob } = stage()
    const id = bank.spawn(eve.peer)
    const [accomplice, fooled] = bank.peers.filter(peer => peer !== eve.peer && peer !== bob)
    bank.transact(eve.peer, t => t.give(id, bob.card.id))
    const forged = eve.certify([
      [`thing/${eve.core.person}/${id}/0`, 0, null, { ...held, held: false }],
      [`thing/${accomplice.card.id}/${id}/1`, 0, null, held]
    ])
    new Cheat(fooled).core.store.absorb(id, [forged], () => fooled.now)
    expect(view(fooled, id).owner).toBe(accomplice.card.id)
    bank.wait(25)
    expect(bank.owners(id)).toEqual([bob.card.id])
    expect(bank.transact(accomplice, t => t.give(id, fooled.card.id)).code).toBe('forbidden')
  })
})

test('a seller cannot pass off an object whose edits it has used up', () => {
  const { bank, eve, bob } = stage()
  const id = bank.spawn(eve.peer)
  const terms = { give: { objects: [id] } }
  const offer = bank.finish<string>(done => eve.peer.world.keeping.offer(eve.peer.now, terms, done)).value!
  eve.core.store.entries.get(id)!.clock = MAX_COUNT - 1
  eve.peer.world.set(eve.peer.now, id, { props: { frozen: true } })
  bank.wait(2)
  expect(bank.transact(bob, t => t.accept(offer)).code).toBe('forbidden')
})

describe('a peer with keepers of its own', () => {
  test("makes no coins, and takes nobody's name or count", () => {
    const { bank, eve, bob } = stage()
    const [founder] = bank.peers
    const count = (holder: string): string => `count/${holder}/${founder.card.id}/coins`
    const name = { owner: eve.core.person, target: { position: [0, 0, 0] } }
    bank.transact(founder, t => t.issue('coins', 50, bob.card.id))
    bank.transact(bob, t => t.name('/bob', { home: bob.card.id }))
    for (const version of [0, 1, 9]) {
      eve.certify([
        [count(eve.core.person), version, 100, 99],
        [count(bob.card.id), version, 0, 1]
      ])
      eve.certify([['name/bob', version, version === 0 ? null : name, name]])
    }
    bank.wait(6)
    const read = bank.transact(bob, t => [
      t.count('coins'),
      t.count('coins', eve.core.person),
      t.resolve('/bob')?.owner
    ])
    expect(read.value).toEqual([50, 0, bob.card.id])
  })

  test('gets no yes from a true set for a debit that it names its own set for', () => {
    const bank = new Bank(12)
    for (const { card } of bank.peers)
      for (let i = 0; i < 8; i++) bank.start(bank.peers[0], t => t.issue(`pad${i}`, 1, card.id))
    bank.until(() => bank.sets().length > 1)
    bank.wait(3)
    const eve = new Cheat(bank.peers.findLast(peer => bank.sets().every(({ leader }) => leader !== peer))!)
    const count = (holder: string): string => `count/${holder}/${bank.peers[0].card.id}/coins`
    const isIn = ({ low, high }: { low: number; high: number }, key: string): boolean =>
      low <= positionOf(key) && positionOf(key) < high
    const set = bank.sets().find(one => !isIn(one, count(eve.core.person)))!
    const credit = bank.peers.map(({ card }) => count(card.id)).find(key => isIn(set, key))!
    const stamp = Math.floor(new Cheat(set.leader).core.keepers.seats.get(set.charter)!.clockMs / 1000)
    const rows: Row[] = [
      [count(eve.core.person), 1, 100, 0],
      [credit, 0, null, 100]
    ]
    const { proposal } = eve.propose(rows, key => ({ anchor: key === credit ? set.charter : eve.charter.id, stamp }))
    const outcomes: string[] = []
    new Settlement(eve.core, proposal!, undefined, outcome => outcomes.push(outcome)).decide([], eve.core.now + 15_000)
    bank.wait(15)
    expect(outcomes).toEqual(['conflict'])
  })

  test('does not unseat the true set by claiming to be older', () => {
    const { bank, eve, bob } = stage()
    const [{ charter }] = bank.sets()
    eve.core.keepers.seats.found()
    eve.core.keepers.seats.all[0].clockMs = 2 ** 40
    bank.wait(30)
    expect(bank.sets().filter(({ leader }) => leader !== eve.peer)).toMatchObject([{ charter }])
    const late = bank.join([0, 0])
    expect(bank.transact(bob, t => t.name('/bob', { home: bob.card.id })).code).toBe('ok')
    expect(bank.transact(late, t => t.resolve('/bob')?.owner).value).toBe(bob.card.id)
  })
})
