import { expect, test } from 'vitest'
import type { Contact, Overlay, OverlayHost } from '../../overlay/index.js'
import { Simulation } from './simulation.js'
import type { Peer } from './peer.js'

/** Notes what it is told, and is placed only by founding or by the test. */
class Newcomer {
  readonly deadline = Infinity
  isPlaced = false
  readonly told: Array<Contact | 'found'> = []
  constructor(readonly host: OverlayHost) {}
  found(): void {
    this.told.push('found')
    this.isPlaced = true
  }
  join(_now: number, contacts: Contact[]): void {
    this.told.push(...contacts)
  }
  lookedUp(): void {}
  place(hops: number): void {
    this.isPlaced = true
    this.host.placed(hops)
  }
}

function world() {
  const engine = new Simulation({}, ({ host }) => new Newcomer(host) as unknown as Overlay)
  const newcomer = (peer: Peer): Newcomer => peer.overlay as unknown as Newcomer
  const told = (peer: Peer): string[] =>
    newcomer(peer).told.map(contact => (contact === 'found' ? contact : engine.network.peerAt(contact.key)!.id))
  return { engine, newcomer, told, add: () => engine.add([0, 0, 0]) }
}

test('the first founds, and only a placed peer is a contact', () => {
  const { engine, told, add } = world()
  const peers = Array.from({ length: 5 }, add)
  engine.runFor(5000)
  expect(peers.map(told)).toEqual([['found'], ['0'], ['0'], ['0'], ['0']])
})

test('a newcomer whose contact goes is given another', () => {
  const { engine, newcomer, told, add } = world()
  const [founder, second, third] = [add(), add(), add()]
  newcomer(second).place(1)
  engine.crash(founder)
  engine.runFor(1000)
  expect(told(third)).toEqual(['0', '1'])
})

test('a newcomer that can reach nobody waits, and does not found', () => {
  const { engine, told, add } = world()
  engine.partition({ inside: [add()] })
  const second = add()
  engine.runFor(5000)
  expect(told(second)).toEqual([])
  engine.heal()
  engine.runFor(1000)
  expect(told(second)).toEqual(['0'])
})

test('when the last member goes, one newcomer founds anew and the other joins it', () => {
  const { engine, told, add } = world()
  const [founder, second, third] = [add(), add(), add()]
  engine.crash(founder)
  engine.runFor(1000)
  expect([told(second), told(third)]).toEqual([
    ['0', 'found'],
    ['0', '1']
  ])
})

test('a join counts its walk and its DHT rounds, and a later jump is no join', () => {
  const { engine, newcomer, add } = world()
  const peers = [add(), add(), add()]
  for (const peer of peers) engine.dht!.connect(peer)
  peers[1].lookUp('tile')
  engine.runFor(2000)
  newcomer(peers[1]).place(4)
  newcomer(peers[1]).place(9)
  expect(engine.usage().joins).toMatchObject({ count: 1, unfinished: 1, seconds: { mean: 2 }, hops: { mean: 5 } })
})
