// What the overlay offers the shared world: zones, messages on one link, and a picture of the links around.
import { expect, test } from 'vitest'
import { MAX_PAYLOAD_BYTES } from '../../overlay/index.js'
import { createSimulation } from '../../sim/index.js'
import { bytesSentDuring, circle, errorOf, mean, settle, sighting } from '../protocol/scenes.js'

/** Ada and Cy cannot connect, and Bo stands between them. */
function line() {
  const sim = createSimulation()
  const [bo, ada] = settle(sim, [
    [10, 0, 1],
    [0, 0, 0]
  ])
  const cy = sim.add([20, 0, 0], { via: bo })
  sim.block(ada, cy)
  sim.runFor(15_000)
  return { sim, ada, bo, cy }
}

test('an avatar in another zone is not seen, and sends a third of the bytes at most', () => {
  const sim = createSimulation()
  const [ada, bo] = settle(sim, [
    [0, 0, 0],
    [5, 0, 0]
  ])
  const cost = (): number => bytesSentDuring(bo, () => circle(sim, [bo], 20))
  const open = cost()
  bo.overlay.setRole(bo.now, -7, 0)
  circle(sim, [bo], 1)
  expect(cost()).toBeLessThan(open / 3)
  expect([sighting(ada, bo), sighting(bo, ada)]).toEqual([undefined, undefined])
  expect(ada.overlay.look(ada.now, false, true)).toHaveLength(1)
  bo.overlay.setRole(bo.now, 0, 0)
  circle(sim, [bo], 0.5)
  expect(errorOf(ada, bo)).toBeLessThan(0.5)
})

test('two outsiders see and hear each other as well through an insider as through an outsider', () => {
  const { sim, ada, bo, cy } = line()
  const error = (): number => {
    const errors: number[] = []
    circle(sim, [ada, cy], 15, () => errors.push(errorOf(ada, cy), errorOf(cy, ada)))
    return mean(errors)
  }
  const open = error()
  bo.overlay.setRole(bo.now, 7, 0)
  expect(error()).toBeLessThan(1.25 * open)
  expect([open < 1, sighting(ada, cy)?.linked, sighting(ada, bo)]).toEqual([true, false, undefined])
  ada.overlay.sendToRange(ada.now, Uint8Array.of(0))
  sim.runFor(1000)
  expect([bo.deliveries.length, cy.deliveries.length]).toEqual([0, 1])
})

test('a message for a link goes only over that link, in order, and is refused when the link is full', () => {
  const { sim, ada, bo, cy } = line()
  expect(ada.overlay.sendToLink(ada.now, cy.peerRecord.incarnation, Uint8Array.of(0))).toBe('unlinked')
  const payload = new Uint8Array(MAX_PAYLOAD_BYTES)
  const outcomes = Array.from({ length: 250 }, (_, n) =>
    ada.overlay.sendToLink(ada.now, bo.peerRecord.incarnation, payload.fill(n))
  )
  expect(new Set(outcomes)).toEqual(new Set(['sent', 'full']))
  sim.runFor(5000)
  expect(bo.deliveries.map(({ from, payload }) => [from, payload[0]])).toEqual(
    outcomes.flatMap((outcome, n) => (outcome === 'sent' ? [[ada.peerRecord.incarnation, n]] : []))
  )
  expect(cy.deliveries).toEqual([])
})

test('a patient message waits for a frame, but no longer than it said', () => {
  const { sim, ada, bo } = line()
  const { framesSent } = ada.overlay.stats
  for (let n = 0; n < 10; n++) {
    ada.overlay.sendToLink(ada.now, bo.peerRecord.incarnation, Uint8Array.of(n), 300)
    sim.runFor(20)
  }
  sim.runFor(400)
  expect(bo.deliveries).toHaveLength(10)
  expect(ada.overlay.stats.framesSent - framesSent).toBeLessThan(4)
})

test("the vicinity shows each peer's site, role and links, until it leaves", () => {
  const { sim, ada, bo, cy } = line()
  cy.overlay.setRole(cy.now, -7, 2)
  sim.runFor(3000)
  const { self, others } = ada.overlay.vicinity()
  const [near, far] = others.sort((a, b) => a.x - b.x)
  expect([self, near, far].map(({ incarnation, x }) => [incarnation, Math.round(x) + 0])).toEqual(
    [ada, bo, cy].map(({ peerRecord, position }) => [peerRecord.incarnation, position[0]])
  )
  expect(near.links).toEqual([far])
  expect(near.roundTripMs).toBeGreaterThanOrEqual(40)
  expect(far).toMatchObject({ zone: -7, willingness: 2, links: undefined })
  sim.leave(cy)
  sim.runFor(3000)
  expect(ada.overlay.vicinity().others).toMatchObject([{ incarnation: bo.peerRecord.incarnation, links: [] }])
})
