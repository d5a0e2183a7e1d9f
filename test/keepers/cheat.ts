// A modified peer is an honest one whose insides the test reaches into.
import type { SimulatedPeer } from '../../sim/index.js'
import type { Wiring } from '../../src/world/wiring.js'
import { wiringOf } from '../objects/stage.js'
import { firstConfig } from '../../src/wire/configurations.js'
import { positionOf } from '../../src/wire/ring.js'
import { certify, signProposal, voteStatement, type Line } from '../../src/wire/certificates.js'
import type { Certificate, SignedProposal } from '../../src/wire/records.js'
import type { KeeperPolicy } from '../../src/world/index.js'
import { Proofs } from '../../src/wire/proofs.js'
import { Bank } from './bank.js'

export type Row = [key: string, version: number, before: unknown, after: unknown]

export class Cheat {
  readonly wiring: Wiring

  constructor(readonly peer: SimulatedPeer) {
    this.wiring = wiringOf(peer)
  }

  /** A group of its own for the whole ring, in the true epoch. */
  get config() {
    const { ledger, member } = this.wiring.keepers
    return firstConfig(ledger.epochs.era!, member)
  }

  propose(rows: Row[], anchorOf: (key: string) => Pick<Line, 'anchor' | 'stamp'>): SignedProposal {
    const { proofs, host, person: by } = this.wiring
    const lines = rows.map(([key, version, before, after]) => ({
      key,
      version,
      before: JSON.stringify(before),
      after: JSON.stringify(after),
      ...anchorOf(key)
    }))
    return proofs.readAs('proposal', signProposal({ by, nonce: 0, lines, offer: undefined }, host))
  }

  /** Anchored at the one true set, by its clock. */
  proposeTo(bank: Bank, rows: Row[]): SignedProposal {
    const [{ leader, config }] = bank.groups()
    const stamp = Math.floor(new Cheat(leader).wiring.keepers.ledger.shards.replicas.get(config)!.raft.clockMs / 1000)
    return this.propose(rows, () => ({ anchor: config, stamp }))
  }

  vote({ proposal }: SignedProposal) {
    const signature = this.wiring.host.sign(voteStatement(proposal.hash, this.config, 0, true))
    return { config: this.config, term: 0, isYes: true, path: [], signatures: [{ index: 0, signature }] }
  }

  /** Certified by itself, and sent to the true keepers in every way that they take certificates. */
  certify(rows: Row[], isSent = true): Certificate {
    const { keepers, now } = this.wiring
    const proposal = this.propose(rows, () => ({ anchor: this.config.id, stamp: 0 }))
    // As its own reader would have it, which asks for no descent.
    const lax = new Proofs(
      this.peer.peerRecord,
      this.wiring.host,
      {
        ...this.wiring.proofs.provenance,
        needsDescent: false
      },
      () => false
    )
    const certificate = lax.readAs('certificate', certify(proposal.proposal, [this.vote(proposal)], []))
    for (const [key] of isSent ? rows : []) {
      const bundle = { items: [{ key, hash: 1, fingerprints: [certificate.fingerprint] }], proofs: [certificate.bytes] }
      for (const { shardClient } of [keepers.archiveShards, keepers.ledger.shards])
        shardClient.ask(
          positionOf(key),
          { kind: 'save', hashes: [], bundle, stalled: [] },
          { endsAt: now + 5000 },
          () => {}
        )
      for (const { shardClient } of [keepers.archiveShards, keepers.ledger.shards])
        shardClient.ask(
          positionOf(key),
          { kind: 'commit', certificate: certificate.bytes },
          { endsAt: now + 5000 },
          () => {}
        )
    }
    return certificate
  }
}

export function stage(keepers: KeeperPolicy = 'anyone'): { bank: Bank; eve: Cheat; bob: SimulatedPeer } {
  const bank = new Bank(12, { objects: { keepers } })
  const [peer, bob] = bank.outsiders()
  return { bank, eve: new Cheat(peer), bob }
}
