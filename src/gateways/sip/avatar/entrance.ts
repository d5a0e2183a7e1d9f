// Lets callers into the world, each as a peer of its own.
import { createHmac } from 'node:crypto'
import type { EnterOptions, Peer } from '../../../api/types.js'
import { ignore } from '../../../async/signals.js'
import { personFrom, personOf } from '../../../identity/keys.js'
import { mutedPorts } from '../../../net/patches/ice-listener.js'
import { enterSteered } from '../../../peer/enter.js'
import { nodePlatform } from '../../../platform/node/platform.js'
import type { Platform } from '../../../platform/platform.js'
import { MAX_SLOTS } from '../../../storage/slots.js'
import { memoryStore, newSecrets } from '../../../storage/store.js'

export interface EntranceSettings extends Pick<EnterOptions, 'host' | 'iceServers'> {
  invite: () => string
  /** From which callers' keys are derived. */
  secret: string
}

/** A peer's UDP port and its thread stay until the process ends, so a caller takes over those of an earlier one. */
const platform: Platform = {
  ...nodePlatform,
  prepare: (settings, kept, invite) =>
    nodePlatform.prepare(settings, { ...kept, ports: { tcp: 0, web: 0, udp: mutedPorts().at(0) ?? 0 } }, invite)
}

export type Arrival = Pick<EnterOptions, 'name' | 'at'>

export class Entrance {
  #slot = 0
  #queue: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly settings: EntranceSettings,
    private readonly isPresent: (id: string) => boolean
  ) {}

  /** A number is the same person at each call, so that mutes and bans last. Its id does not reveal the number. */
  personOf(address: string): string {
    return personOf(personFrom(this.#seedOf(address)).key)
  }

  /** One at a time, since entering takes the time that other calls' sound needs. */
  enter(address: string, avatar: () => Arrival, signal: AbortSignal): Promise<Peer> {
    const entering = this.#queue.then(async () => {
      signal.throwIfAborted()
      const { host, iceServers, invite } = this.settings
      const secrets = { ...newSecrets(), person: this.#seedOf(address) }
      const store = { ...memoryStore(), secrets, slot: this.#nextSlot(address) }
      const options = { ...avatar(), host, iceServers, signal, invite: invite(), servePage: false, shed: true }
      return (await enterSteered(options, platform, { store })).peer
    })
    this.#queue = entering.catch(ignore)
    return entering
  }

  #seedOf(address: string): Uint8Array {
    return createHmac('sha256', this.settings.secret).update(`vorld sip ${address}`).digest()
  }

  /** Never 0, which could be made a voter. They take turns, so that no peer mistakes a call for the last one. */
  #nextSlot(address: string): number {
    const person = this.personOf(address)
    do this.#slot = 1 + (this.#slot % (MAX_SLOTS - 1))
    while (this.isPresent(`${person}.${this.#slot}`))
    return this.#slot
  }
}
