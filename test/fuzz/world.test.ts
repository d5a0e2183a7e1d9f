// What the world and its keepers say to each other, captured in a busy world, mangled, and said again. Every signature
// is taken as good and nobody is shunned, so that the damage gets as far as a modified peer could take it.
import { base64url } from 'multiformats/bases/base64'
import { expect, test } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import type { Page } from '../../src/world/index.js'
import { Bank } from '../keepers/bank.js'
import { outcome } from '../objects/stage.js'
import { Mangler, SEEDS } from './mangle.js'

interface Line {
  to: SimulatedPeer
  key: Uint8Array
  message: Uint8Array
}

function busyWorld(seed: number): { bank: Bank; lines: Line[]; offer: string; pages: Page[] } {
  const bank = new Bank(6, { seed })
  const [founder, ann, bob, cy] = bank.peers
  const lines: Line[] = []
  for (const to of bank.peers) {
    const received = to.world.keeping.received.bind(to.world.keeping)
    to.world.keeping.received = (now, key, message) => {
      lines.push({ to, key, message })
      received(now, key, message)
    }
  }
  const id = bank.spawn(ann, {
    shared: true,
    props: { n: [1] },
    behaviours: [{ type: 'counter' }, { type: 'spinner' }]
  })
  const gift = bank.spawn(ann)
  bob.world.grab(bob.now, id)
  bank.wait(1, step => {
    cy.world.tell(cy.now, id, 'add')
    ann.world.emit(ann.now, id, 'rang')
    ann.world.set(ann.now, id, { props: { step } })
    bob.world.move(bob.now, id, { position: [step % 3, 1, 0] })
  })
  bob.world.release(bob.now, id)
  bank.transact(founder, t => t.issue('coins', 5, bob.peerRecord.id))
  bank.transact(ann, t => t.give(gift, bob.peerRecord.id))
  const offer = bank.finish<string>(done =>
    bob.world.keeping.offer(bob.now, { give: { objects: [gift] } }, done)
  ).value!
  bank.transact(cy, t => t.accept(offer))
  bank.finish(done => cy.world.keeping.claimHome(cy.now, { position: [500, 0, 0] }, done))
  founder.world.keeping.decree(founder.now, { moderator: ann.peerRecord.id }, () => {})
  const pages: Page[] = []
  bank.finish(done => ann.world.keeping.collect(ann.now, 'world', page => pages.push(page), done))
  // An election, and a new member that needs a snapshot.
  bank.sim.crash(bank.sets()[0].leader)
  bank.join([3, 3], 25)
  return { bank, lines: lines.filter(({ to }) => to.isAlive), offer, pages }
}

/** So that rare kinds of message are mangled as often as heartbeats. */
function byKind<T>(items: readonly T[], kindOf: (item: T) => number): T[][] {
  return [...new Set(items.map(kindOf))].map(kind => items.filter(item => kindOf(item) === kind))
}

test.each(SEEDS)('mangled gossip, mail, keeper messages, pages and offers throw nothing (seed %i)', seed => {
  const mangler = new Mangler(seed)
  const { bank, lines, offer, pages } = busyWorld(seed)
  const { peers } = bank.sim
  const taps = peers.map(peer => bank.tap(peer))
  const gossip = taps.flatMap(tap => tap.gossip)
  const mail = byKind(
    taps.flatMap(tap => tap.payloads),
    payload => payload[1]
  )
  const said = byKind(lines, ({ message }) => message[0] + 256 * Math.floor(Math.log2(message.length)))
  expect(Math.min(gossip.length, mail.length, said.length)).toBeGreaterThan(4)
  for (const [index, peer] of peers.entries()) {
    Object.assign(taps[index].options.host, { verify: () => true })
    peer.overlay.quarantine = () => {}
  }

  const prefix = offer.slice(0, offer.indexOf('1-') + 2)
  const terms = base64url.baseDecode(offer.slice(prefix.length))
  const outcomes = { page: new Set<string>(), offer: new Set<string>(), gossip: new Set<string>() }
  bank.wait(6, () => {
    const [{ world, now }, { peerRecord }] = [mangler.oneOf(peers), mangler.oneOf(peers)]
    for (let i = 0; i < 10; i++) {
      const { topic, data } = mangler.oneOf(gossip)
      outcomes.gossip.add(world.gossiped(now, topic, mangler.bytes([data])))
      const payload = mangler.bytes(mangler.oneOf(mail))
      world.deliver({ scope: 'peer', from: peerRecord.incarnation, peerRecord, origin: [10, 0], hops: 1, payload })
      const { to, key, message } = mangler.oneOf(mangler.oneOf(said))
      to.world.keeping.received(to.now, key, mangler.bytes([message]))
    }
    outcomes.page.add(outcome(() => world.keeping.restore(now, mangler.bytes(pages))))
    for (const text of [mangler.text([offer]), prefix + base64url.baseEncode(mangler.bytes([terms]))]) {
      outcomes.offer.add(outcome(() => world.keeping.readOffer(text)))
    }
  })
  // What was taken in must not throw later either.
  bank.wait(15)
  expect(() => peers.map(({ world, now }) => [world.look(now), world.keeping.inspect()])).not.toThrow()
  expect(outcomes.gossip).toContain('reject')
  expect([...outcomes.offer].sort()).toEqual(['bad-option', 'ok'])
  expect([...outcomes.page].filter(code => code !== 'ok')).toEqual(['bad-option'])
})
