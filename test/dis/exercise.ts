// Gateways on simulated peers, and the networks between them.
import type { SimulatedPeer } from '../../sim/index.js'
import { Gateway, TICK_MS, type GatewaySettings } from '../../src/gateways/dis/gateway.js'
import { ENTITY_STATE, keyOf, type EntityState, type Pdu } from '../../src/gateways/dis/pdu/types.js'
import { readPdus } from '../../src/gateways/dis/pdu/decode.js'
import { writePdu } from '../../src/gateways/dis/pdu/encode.js'
import { ORIGIN } from '../../src/testing/pdus.js'
import type { ObjectView } from '../../src/world/index.js'
import { riseAt, stroke } from '../land/brush.js'
import { Stage } from '../objects/stage.js'

/** Everyone on it hears everything, its sender included. */
export class Lan {
  readonly gateways: Array<{ peer: SimulatedPeer; gateway: Gateway }> = []
  /** What gateways have sent. */
  readonly sent: Array<Pdu & { at: number }> = []
  readonly queue: Uint8Array[] = []

  send(one: Parameters<typeof writePdu>[0] | Uint8Array): void {
    const bytes = one instanceof Uint8Array ? one : writePdu(one)
    for (const { peer, gateway } of this.gateways) if (peer.isAlive) gateway.receive(peer.now, bytes)
  }

  states(marking: string): Array<EntityState & { at: number }> {
    return this.sent.filter(one => one.type === ENTITY_STATE).filter(one => one.marking === marking)
  }

  entities(marking: string): string[] {
    return [...new Set(this.states(marking).map(({ entity }) => keyOf(entity)))]
  }
}

export class Exercise extends Stage {
  readonly chat: string[] = []
  private readonly lans = new Set<Lan>()

  gateway(peer: SimulatedPeer, lan: Lan, settings: GatewaySettings = { origin: ORIGIN }): Gateway {
    const { overlay, world, peerRecord } = peer
    const gateway = new Gateway(
      {
        world,
        land: {
          groundAt: (x, z) => riseAt(peer, [x, z]),
          async sculpt(given) {
            const code = stroke(peer, 'sculpt', given)
            if (code !== 'ok') throw new Error(code)
          }
        },
        worldId: 'world',
        peerId: peerRecord.id,
        avatars: () =>
          [{ peerRecord, ...overlay.self(peer.now) }, ...overlay.look(peer.now)].map(({ peerRecord, ...rest }) => ({
            ...rest,
            id: peerRecord.id,
            name: peerRecord.name
          })),
        send: bytes => lan.queue.push(bytes),
        chat: text => this.say(peer, text)
      },
      settings
    )
    lan.gateways.push({ peer, gateway })
    this.lans.add(lan)
    return gateway
  }

  say(speaker: SimulatedPeer, text: string): boolean {
    for (const { peer, gateway } of [...this.lans].flatMap(({ gateways }) => gateways))
      if (peer !== speaker) gateway.hearChat(peer.now, speaker.peerRecord.id, text)
    return this.chat.push(text) > 0
  }

  /** `each` gets the seconds so far, before each tick. */
  run(seconds: number, each?: (seconds: number) => void): void {
    for (let step = 0; step < (1000 * seconds) / TICK_MS; step++) {
      each?.((step * TICK_MS) / 1000)
      for (const lan of this.lans) this.tick(lan)
      this.sim.runFor(TICK_MS)
    }
  }

  private tick(lan: Lan): void {
    for (const { peer, gateway } of lan.gateways.filter(({ peer }) => peer.isAlive)) {
      for (const { object, data } of peer.events.splice(0))
        gateway.hearEvent(peer.now, peer.world.find(peer.now, object)!.worldPosition, data)
      gateway.tick(peer.now)
    }
    for (const bytes of lan.queue.splice(0)) {
      for (const reading of readPdus(bytes))
        if (reading.kind === 'known') lan.sent.push({ ...reading.pdu, at: this.sim.now })
      lan.send(bytes)
    }
  }
}

export function named(peer: SimulatedPeer, name: string | RegExp): ObjectView[] {
  return peer.world
    .look(peer.now)
    .filter(view => (typeof name === 'string' ? view.name === name : name.test(view.name)))
}
