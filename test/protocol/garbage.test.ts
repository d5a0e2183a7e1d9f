import { expect, test } from 'vitest'
import { equalBytes, PROTOCOL_VERSION, seededRandom, Writer, type CloseReason } from '../../overlay/index.js'
import { checkSettled, createSimulation } from '../../sim/index.js'
import { circle, populate, settle, stop, tapped } from './scenes.js'

/** A world in which `alter` gets every frame that the peer of one name sends. A close names `to` if it was dialled. */
function worldWith(seed: number, sender: string, alter: (frame: Uint8Array) => Uint8Array) {
  const closes: Array<{ by: string; to?: Uint8Array; reason: CloseReason }> = []
  const factory = tapped((host, name) => {
    const dialled = new Map<number, Uint8Array>()
    return {
      send: (link, frame, reliable) => host.send(link, name === sender ? alter(frame) : frame, reliable),
      dial(link, target, via) {
        dialled.set(link, target.key)
        host.dial(link, target, via)
      },
      close(link, reason) {
        closes.push({ by: name, to: dialled.get(link), reason })
        host.close(link, reason)
      }
    }
  })
  return { sim: createSimulation({ seed, maxSpeed: 3.5 }, factory), closes }
}

test.each(Array.from({ length: Number(process.env.VORLD_FUZZ_RUNS ?? 16) }, (_, i) => i + 1))(
  'mangled frames cost their sender its links, and no more (seed %i)',
  seed => {
    const random = seededRandom(seed)
    const byte = (): number => Math.floor(256 * random())
    let share = 0
    const { sim, closes } = worldWith(seed, 'Peer 3', frame => {
      if (random() >= share) return frame
      const at = Math.floor(random() * frame.length)
      const ways = [
        () => frame.with(at, byte()),
        () => frame.with(at, frame[at] ^ (1 << (byte() % 8))),
        () => frame.subarray(0, at),
        () => Uint8Array.of(...frame, byte() % 28, ...Array.from({ length: byte() % 40 }, byte)),
        () => Uint8Array.of(...frame, ...frame.subarray(2))
      ]
      return ways[byte() % ways.length]()
    })
    const peers = populate(sim, 20, 70)
    const [vandal] = peers.splice(3, 1)
    share = seed % 2 === 0 ? 0.05 : 0.5
    circle(sim, sim.peers, 12, () => {
      vandal.overlay.sendToRange(vandal.now, Uint8Array.of(1))
      vandal.overlay.sendToPoint(vandal.now, [70 * random(), 70 * random()], Uint8Array.of(2))
    })
    const forGarbage = closes.filter(({ reason }) => reason === 'garbage')
    expect(forGarbage).not.toEqual([])
    expect(forGarbage.filter(({ by, to }) => by !== 'Peer 3' && to && !equalBytes(to, vandal.peerRecord.key))).toEqual(
      []
    )
    sim.crash(vandal)
    stop(sim)
    sim.runFor(12_000)
    expect(checkSettled(sim)).toEqual([])
  }
)

test('a peer of another version is refused, and told why', () => {
  const isHello = (frame: Uint8Array): boolean => frame[2] === 0
  const { sim, closes } = worldWith(1, 'Peer 1', frame =>
    isHello(frame) ? frame.with(3, PROTOCOL_VERSION + 1) : frame
  )
  const [host, stranger] = settle(sim, [
    [0, 0, 0],
    [1, 0, 0]
  ])
  expect([sim.look(host), stranger.overlay.isPlaced]).toEqual([[], false])
  expect(closes.slice(0, 2)).toMatchObject([
    { by: 'Peer 0', reason: 'version' },
    { by: 'Peer 1', reason: 'version' }
  ])
})

test('a message of a later revision is skipped', () => {
  const { sim, closes } = worldWith(1, 'Peer 1', frame => Uint8Array.of(...frame, 19, 3, 255, 255, 255))
  settle(sim, [
    [0, 0, 0],
    [1, 0, 0]
  ])
  expect([checkSettled(sim), closes]).toEqual([[], []])
})

test('a link that reports thousands of made-up peers is dropped, and they are forgotten', () => {
  let reference = 16_001
  const { sim } = worldWith(1, 'Peer 1', frame => {
    if (sim.now < 9000 || reference < 10_000) return frame
    const writer = new Writer(32_768)
    writer.raw(frame)
    for (let i = 0; i < 1500; i++) {
      writer.u8(7)
      writer.varint(--reference)
      writer.u48(reference)
      writer.raw(Uint8Array.of(128, 0, 0, 0, 0, 0, 0, 0, 0))
    }
    return writer.view()
  })
  const [victim] = settle(sim, [
    [0, 0, 0],
    [1, 0, 0]
  ])
  sim.runFor(12_000)
  expect([victim.offences.map(({ offence }) => offence), victim.overlay.stats.known]).toEqual([['phantom'], 0])
})

test("a message under a sender's next serial number does not mute it", () => {
  let forged: number[] = []
  const { sim } = worldWith(1, 'Peer 1', frame => Uint8Array.of(...frame, ...forged))
  const [sender, , listener] = populate(sim, 3, 10)
  const writer = new Writer(32)
  writer.u8(13)
  writer.u48(sender.peerRecord.incarnation)
  writer.raw(Uint8Array.of(1, 0, 0, 0, 1, 66))
  forged = [...writer.view()]
  sim.runFor(3000)
  sender.overlay.sendToRange(sender.now, Uint8Array.of(42))
  sim.runFor(500)
  expect(listener.deliveries.map(({ payload }) => payload[0])).toEqual([66, 42])
})
