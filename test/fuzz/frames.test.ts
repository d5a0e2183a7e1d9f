// The overlay's frames, as captured in a lively crowd, mangled, and handed to a peer that keeps the link regardless.
import { expect, test } from 'vitest'
import type { Core } from '../../overlay/core.js'
import { MAX_KNOWN, MAX_LINKS } from '../../overlay/index.js'
import { FIRST_POSE, HELLO } from '../../overlay/wire/codes.js'
import { createSimulation } from '../../sim/index.js'
import { circle, populate, tapped } from '../protocol/scenes.js'
import { Mangler, SEEDS } from './mangle.js'

test.each(SEEDS)('mangled frames throw nothing, and get no honest link blamed (seed %i)', seed => {
  const mangler = new Mangler(seed)
  const frames: Uint8Array[] = []
  const factory = tapped(host => ({
    send(link, frame, reliable) {
      frames.push(frame.slice())
      return host.send(link, frame, reliable)
    }
  }))
  const sim = createSimulation({ seed, maxSpeed: 3.5, blocked: 0.2 }, factory)
  const [victim, mover, leaver] = populate(sim, 12, 60)
  sim.teleport(mover, [30, 0, 30])
  sim.leave(leaver)
  mover.overlay.sendToRange(mover.now, mangler.noise(20))
  mover.overlay.sendToPoint(mover.now, [0, 0], mangler.noise(20))
  circle(sim, sim.peers, 1)
  // Poses would drown out the rest.
  const byKind = new Map<number, Uint8Array[]>()
  for (const frame of frames) {
    const kind = Math.min(FIRST_POSE, frame[2])
    byKind.set(kind, [...(byKind.get(kind) ?? []).slice(-20), frame])
  }

  const { quarantine, links }: Core = Reflect.get(victim.overlay, 'core')
  const blamed = new Set<Uint8Array>()
  quarantine.blame = key => void blamed.add(key)
  const stranger = mangler.noise(32)
  const vandals = new Set([stranger])
  let vandal = links.active[0]
  circle(sim, sim.peers, 5, () => {
    const { overlay, now } = victim
    for (let i = 0; i < 40; i++) {
      if (vandal.state !== 'active') vandal = links.active.at(0) ?? vandal
      vandals.add(vandal.key)
      const made = Uint8Array.of(0, 0, 2 + mangler.below(FIRST_POSE), ...mangler.noise(12).map(byte => byte % 9))
      const frame = mangler.random() < 0.3 ? made : mangler.bytes(mangler.oneOf([...byKind.values()]))
      // A goodbye would close the link.
      if (frame[2] !== 1) overlay.receive(now, vandal.id, frame)
    }
    const link = overlay.accept(now, stranger)
    if (link !== undefined) overlay.receive(now, link, mangler.bytes(byKind.get(HELLO)!))
    if (link !== undefined) overlay.closed(now, link)
    for (const peer of sim.peers) {
      expect(
        peer.overlay
          .look(peer.now)
          .flatMap(({ position }) => position)
          .every(Number.isFinite)
      ).toBe(true)
      expect(peer.overlay.stats.known <= MAX_KNOWN && peer.overlay.stats.links <= MAX_LINKS).toBe(true)
    }
  })
  expect(blamed.size).toBeGreaterThan(0)
  expect([...blamed].filter(key => !vandals.has(key))).toEqual([])
  const guilty = new Set(
    sim.peers.filter(({ peerRecord }) => [...vandals].some(key => key.join() === peerRecord.key.join()))
  )
  expect(sim.peers.filter(peer => !guilty.has(peer)).flatMap(peer => peer.offences)).toEqual([])
})
