import { describe, expect, test, vi } from 'vitest'
import { Malformed } from '../../overlay/index.js'
import type { SimulatedPeer } from '../../sim/index.js'
import { reconfigurationStatement } from '../../src/wire/configurations.js'
import { positionOf } from '../../src/wire/ring.js'
import { certify, PROPOSAL, signProposal } from '../../src/wire/certificates.js'
import { descentOf } from '../../src/wire/descent.js'
import { MAX_COUNT } from '../../src/wire/record-codec.js'
import { inSight, outcome, view } from '../objects/stage.js'
import { ANYONE, Bank } from './bank.js'
import { Cheat, stage, type Row } from './cheat.js'

const held = { held: true, shared: false, region: '0,0' }

describe('a former owner', () => {
  test('can no longer edit or remove, though its peer ignores the gift', () => {
    const { bank, eve, bob } = stage()
    const id = bank.spawn(eve.peer, { props: { paint: 'red' } })
    bank.transact(eve.peer, t => t.give(id, bob.peerRecord.id))
    bank.wait(2)
    const object = eve.wiring.store.objects.get(id)!
    object.objection = () => undefined
    object.mayEdit = () => true
    eve.peer.world.set(eve.peer.now, id, { props: { paint: 'black' } })
    bank.wait(1)
    eve.peer.world.remove(eve.peer.now, id)
    bank.wait(12)
    const honest = [bank.join([0, 0]), ...bank.peers.filter(peer => peer !== eve.peer)]
    for (const peer of honest)
      expect(view(peer, id)).toMatchObject({ owner: bob.peerRecord.id, props: { paint: 'red' } })
  })

  test.each([0, 5])(
    'cannot give it again with keepers of its own, from version %i, even to those who hear of that first',
    version => {
      const { bank, eve, bob } = stage()
      const id = bank.spawn(eve.peer)
      const [accomplice, fooled] = bank.peers.filter(peer => peer !== eve.peer && peer !== bob)
      bank.tap(fooled).drops = () => true
      bank.transact(eve.peer, t => t.give(id, bob.peerRecord.id))
      bank.tap(fooled).drops = () => false
      const forged = eve.certify([
        [`thing/${eve.wiring.person}/${id}/0`, version, version === 0 ? null : held, { ...held, held: false }],
        [`thing/${accomplice.peerRecord.id}/${id}/1`, 0, null, held]
      ])
      new Cheat(fooled).wiring.store.absorb(id, [forged], () => fooled.now)
      expect(view(fooled, id).owner).toBe(accomplice.peerRecord.id)
      bank.wait(25)
      expect(bank.owners(id)).toEqual([bob.peerRecord.id])
      expect(bank.transact(accomplice, t => t.give(id, fooled.peerRecord.id)).code).toBe('forbidden')
    }
  )

  test('cannot play a removal that it has held back', () => {
    const { bank, eve, bob } = stage()
    const id = bank.spawn(eve.peer)
    const { proofs, store, multicast } = eve.wiring
    const object = store.objects.get(id)!
    const removal = proofs.sign([proofs.write({ kind: 'removal', id, tileId: object.tile })])
    Object.defineProperty(object, 'ownersProofs', { get: () => [removal] })
    bank.transact(eve.peer, t => t.give(id, bob.peerRecord.id))
    bank.wait(2)
    multicast.send(removal, object.tile, 0)
    bank.wait(3)
    expect(view(bob, id).owner).toBe(bob.peerRecord.id)
  })
})

test("nobody can pad another's record, or keep it locked by asking again", () => {
  const { bank, eve, bob } = stage()
  const key = `count/${bob.peerRecord.id}/${bank.peers[0].peerRecord.id}/coins`
  const { keepers, proofs, host, person: by } = eve.wiring
  const { bytes: proposal, proposal: parsed } = eve.proposeTo(bank, [[key, 0, null, undefined]])
  const padded = signProposal({ by, nonce: 0, offer: undefined, lines: [{ ...parsed!.lines[0], after: '0   ' }] }, host)
  expect(() => proofs.readProof(padded)).toThrow(Malformed)
  const locks = Array.from({ length: 5 }, () => {
    keepers.ledger.shards.shardClient.ask(
      positionOf(key),
      { kind: 'prepare', proposal, births: [] },
      { endsAt: eve.peer.now + 1000 },
      () => {}
    )
    bank.wait(1)
    return bank.groups()[0].inDoubt
  })
  expect([locks[0], locks[4]]).toEqual([1, 0])
})

test('a payer that gives its transactions one signature still pays for each, on every voter', () => {
  const { bank, eve, bob } = stage('named')
  const [founder, ...keepers] = bank
    .fund()
    .peers.filter(peer => peer !== eve.peer)
    .slice(0, 3)
  bank.name(...keepers)
  // With Ed25519 it would repeat its nonce, and so the signature's first half.
  const sign = eve.wiring.host.sign.bind(eve.wiring.host)
  vi.spyOn(eve.wiring.host, 'sign').mockImplementation(body => (body[0] === PROPOSAL ? new Uint8Array(64) : sign(body)))
  const believe = (peer: SimulatedPeer): SimulatedPeer => {
    const { host } = new Cheat(peer).wiring
    const verify = host.verify.bind(host)
    Object.assign(host, {
      verify: (...given: Parameters<typeof verify>) => given[1][0] === PROPOSAL || verify(...given)
    })
    return peer
  }
  bank.peers.forEach(believe)
  bank.pay(eve.peer, 10, bob)
  bank.sim.crash(keepers[0])
  expect([bank.pay(eve.peer, 20, founder).code, bank.pay(eve.peer, 30, keepers[1]).code]).toEqual(['ok', 'ok'])
  const back = believe(bank.sim.restart(keepers[0]))
  bank.wait(10)
  for (const voter of [founder, bank.sim.restart(back)]) {
    const { table } = new Cheat(voter).wiring.keepers.ledger
    const counts = [eve.peer, bob, founder].map(
      ({ peerRecord }) => table.read(`count/${peerRecord.id}/${founder.peerRecord.id}/coins`).value
    )
    expect(counts).toEqual(['40', '110', '120'])
  }
})

test('a seller cannot pass off an object whose edits it has used up', () => {
  const { bank, eve, bob } = stage()
  const id = bank.spawn(eve.peer)
  const terms = { give: { objects: [id] } }
  const offer = bank.finish<string>(done => eve.peer.world.keeping.offer(eve.peer.now, terms, done)).value!
  eve.wiring.store.objects.get(id)!.clock = MAX_COUNT - 1
  eve.peer.world.set(eve.peer.now, id, { props: { frozen: true } })
  bank.wait(2)
  expect(bank.transact(bob, t => t.accept(offer)).code).toBe('forbidden')
})

describe('a peer with keepers of its own', () => {
  test.each(['named', 'anyone'] as const)(
    "makes no coins, and takes nobody's name or count, just after a full restart (%s)",
    keepers => {
      const { bank, eve: before, bob: first } = stage(keepers)
      for (const peer of bank.peers) bank.sim.crash(peer)
      const back = bank.peers.map(peer => bank.sim.restart(peer))
      bank.wait(10)
      const [eve, bob] = [new Cheat(back[bank.peers.indexOf(before.peer)]), back[bank.peers.indexOf(first)]]
      const [founder] = back
      const count = (holder: string): string => `count/${holder}/${founder.peerRecord.id}/coins`
      const name = { owner: eve.wiring.person, target: { position: [0, 0, 0] } }
      bank.transact(founder, t => t.issue('coins', 50, bob.peerRecord.id))
      bank.transact(bob, t => t.name('/bob', { home: bob.peerRecord.id }))
      for (const version of [0, 1, 9]) {
        eve.certify([
          [count(eve.wiring.person), version, 100, 99],
          [count(bob.peerRecord.id), version, 0, 1]
        ])
        eve.certify([['name/bob', version, version === 0 ? null : name, name]])
      }
      eve.certify([
        ['name/bob', 1, name, undefined],
        ['name/bob/shop', 0, null, name]
      ])
      bank.wait(6)
      expect(bank.transact(bob, t => t.resolve('/bob/shop'))).toMatchObject({ code: 'ok', value: undefined })
      const read = bank.transact(bob, t => [
        t.count('coins'),
        t.count('coins', eve.wiring.person),
        t.resolve('/bob')?.owner
      ])
      expect(read.value).toEqual([50, 0, bob.peerRecord.id])
    }
  )

  test('gets no yes from a true set for a debit with its own set, or with one that cannot vote yet', () => {
    const bank = new Bank(12, ANYONE)
    for (const { peerRecord } of bank.peers)
      for (let i = 0; i < 8; i++) bank.start(bank.peers[0], t => t.issue(`pad${i}`, 1, peerRecord.id))
    bank.until(() => bank.groups().length > 1)
    bank.wait(3)
    const eve = new Cheat(bank.peers.findLast(peer => bank.groups().every(({ leader }) => leader !== peer))!)
    const count = (holder: string): string => `count/${holder}/${bank.peers[0].peerRecord.id}/coins`
    const isIn = ({ low, high }: { low: number; high: number }, key: string): boolean =>
      low <= positionOf(key) && positionOf(key) < high
    const set = bank.groups().find(one => !isIn(one, count(eve.wiring.person)))!
    const credit = bank.peers.map(({ peerRecord }) => count(peerRecord.id)).find(key => isIn(set, key))!
    const stamp = Math.floor(
      new Cheat(set.leader).wiring.keepers.ledger.shards.replicas.get(set.config)!.raft.clockMs / 1000
    )
    const rows: Row[] = [
      [count(eve.wiring.person), 1, 100, 0],
      [credit, 0, null, 100]
    ]
    const own = bank.groups().find(one => isIn(one, count(eve.wiring.person)))!
    const outcomes: string[] = []
    for (const debit of [
      { anchor: eve.config.id, stamp },
      { anchor: own.config, stamp: stamp + 3600 }
    ]) {
      const { proposal } = eve.propose(rows, key => (key === credit ? { anchor: set.config, stamp } : debit))
      eve.wiring.ledger
        .commit(proposal, outcome => outcomes.push(outcome))
        .decide([], {
          endsAt: eve.wiring.now + 8000
        })
    }
    bank.wait(9)
    expect(outcomes).toEqual(['conflict', 'conflict'])
  })

  test("cannot pass its certificate off as the true set's with a vote that nobody signed", () => {
    const { bank, eve } = stage()
    const [{ config }] = new Cheat(bank.groups()[0].leader).wiring.keepers.ledger.shards.replicas.all
    const proposal = eve.propose(
      [[`count/${eve.wiring.person}/${bank.peers[0].peerRecord.id}/coins`, 5, 99, 99]],
      () => ({
        anchor: eve.config.id,
        stamp: 0
      })
    )
    const votes = [eve.vote(proposal), { config, term: 0, isYes: false, path: [], signatures: [] }]
    expect(() => eve.wiring.proofs.readProof(certify(proposal.proposal, votes, []))).toThrow(Malformed)
  })

  test.each(['named', 'anyone'] as const)(
    'cannot write to keepers by inviting them, nor pose as an ancestor of their set (%s)',
    keepers => {
      const { bank, eve, bob } = stage(keepers)
      const [founder] = bank.peers
      bank.transact(founder, t => t.issue('coins', 9, bob.peerRecord.id))
      const key = `count/${bob.peerRecord.id}/${founder.peerRecord.id}/coins`
      const { bytes, fingerprint } = eve.certify([[key, 50, 0, 0]], false)
      const { shards: groups } = eve.wiring.keepers.ledger
      const { config } = eve
      const leader = new Cheat(bank.groups()[0].leader).wiring.keepers
      const [{ config: real }] = leader.ledger.shards.replicas.all
      const listing = { config, reconfigurations: [], leader: undefined, whereabouts: [] }
      const bundle = { items: [{ key, hash: 1, fingerprints: [fingerprint] }], proofs: [bytes] }
      for (let round = 0; round < 8; round++) {
        for (const { peerRecord } of bank.peers.filter(peer => peer !== eve.peer)) {
          const chunk = { bundle, rest: { buckets: [], reconfigurations: [], ledger: undefined } }
          const last = { sequence: 1, clockMs: 0, successors: undefined }
          groups.send(peerRecord.id, { kind: 'raft', config: config.id, listing, message: { kind: 'invite', term: 0 } })
          const message = { kind: 'install', term: 0, transfer: 1, index: 0, chunk, last } as const
          groups.send(peerRecord.id, { kind: 'raft', config: config.id, listing, message })
        }
        bank.wait(1)
      }
      const signatures = [{ index: 0, signature: eve.wiring.host.sign(reconfigurationStatement(config, 0, [real.id])) }]
      const reconfigurations = [
        { config, term: 0, successors: [real.id], signatures },
        { config: real, term: 0, successors: [], signatures: [] }
      ]
      groups.send(leader.member, { kind: 'register', listing: { ...listing, reconfigurations } })
      bank.wait(1)
      expect(leader.ledger.shards.directory.heirOf(config.id, 0)).toBeUndefined()
      expect(
        bank.peers.flatMap(peer => peer.world.keeping.inspect().records).filter(({ value }) => value !== 9)
      ).toEqual([])
      expect(bank.transact(bob, t => t.count('coins')).value).toBe(9)
    }
  )

  test('hides nothing with a home that it has granted itself', () => {
    const { bank, eve, bob } = stage()
    const id = bank.spawn(bob)
    const marker = bank.spawn(eve.peer, { position: [6, -1000, 6] })
    const owner = eve.wiring.person
    const rows: Row[] = [
      [`thing/${owner}/${marker}/0`, 0, null, { ...held, home: { plot: '0,0', guests: [] } }],
      ['plot/0,0', 1, { owner, marker }, undefined]
    ]
    eve.wiring.publisher.publish(eve.certify(rows, false), () => {})
    bank.wait(4, () => expect(inSight(bob)).toContain(id))
    expect(new Cheat(bob).wiring.store.objects.get(marker)!.ownership.latest?.home).toBeDefined()
    expect(() => bob.world.spawn(bob.now, { position: [3, 0, 3] })).not.toThrow()
  })
})

describe('where keepers are named, a visitor', () => {
  /** It leads a group of its own in the true epoch, which says that everyone has nothing. */
  function pose(eve: Cheat): void {
    const { shards: groups } = eve.wiring.keepers.ledger
    for (const replica of groups.replicas.all) groups.replicas.retire(replica)
    groups.directory.clear()
    eve.wiring.keepers.ledger.table.keys.forEach(key => eve.wiring.keepers.ledger.table.drop(key))
    vi.spyOn(groups.rules, 'descentOf').mockImplementation(config => (config.id === eve.config.id ? [] : undefined))
    groups.replicas.found(eve.config)
  }

  test('cannot pose as the keepers toward a newcomer who meets nobody else, for however long', () => {
    const { bank, eve, bob } = stage('named')
    bank.fund()
    pose(eve)
    expect(bank.count(eve.peer, bob).value).toBe(0)
    for (const peer of bank.peers) if (peer !== eve.peer) bank.sim.crash(peer)
    const late = bank.join([0, 0], 700)
    expect(bank.count(late, bob)).toMatchObject({ code: 'unreachable', why: 'no-quorum' })
    bank.sim.restart(bank.peers[0])
    bank.wait(10)
    expect(bank.count(late, bob).value).toBe(100)
  })

  test('gets no vote by numbers, nor by naming itself', () => {
    const { bank, eve } = stage('named')
    const { decrees, ledger } = eve.wiring.keepers
    vi.spyOn(ledger, 'voters', 'get').mockReturnValue([eve.wiring.person])
    expect(outcome(() => decrees.issue({ keeper: eve.wiring.person }))).not.toBe('ok')
    bank.wait(60)
    expect(bank.voters()).toEqual(['0'])
  })

  test('shows no viewer a transfer that it has certified itself', () => {
    const { bank, eve, bob } = stage('named')
    const id = bank.spawn(eve.peer)
    const rows: Row[] = [
      [`thing/${eve.wiring.person}/${id}/0`, 0, null, { ...held, held: false }],
      [`thing/${bob.peerRecord.id}/${id}/1`, 0, null, held]
    ]
    eve.wiring.publisher.publish(eve.certify(rows, false), () => {})
    bank.wait(5, () => expect(view(bob, id).owner).toBe(eve.wiring.person))
    expect(view(eve.peer, id).owner).toBe(bob.peerRecord.id)
  })

  test("proves nothing of the ledger with the founder's signature on a reconfiguration of the archive", () => {
    const { bank, eve } = stage('named')
    const { proofs, founder, keepers } = new Cheat(bank.peers[0]).wiring
    const [{ config, reconfigurations }] = keepers.archiveShards.replicas.all
    expect(descentOf(config, reconfigurations, founder)).toBeDefined()
    expect(descentOf(config, reconfigurations, founder, proofs.verify)).toBeUndefined()
    expect(() => keepers.ledger.epochs.take(forgedEpoch(eve))).toThrow(Malformed)
  })

  function forgedEpoch(eve: Cheat): Uint8Array {
    const { epochs } = eve.wiring.keepers.ledger
    epochs.begin({ number: 9, first: eve.config })
    return epochs.current!.bytes
  }
})
