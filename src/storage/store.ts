// What a peer remembers from one start to the next.
import { randomBytes } from '@noble/hashes/utils.js'
import type { Contact } from '../../overlay/index.js'
import type { Definition } from '../identity/definition.js'
import { KEY_BYTES, personFrom, personOf } from '../identity/keys.js'
import { noDisk, type OpenDisk } from './disk.js'

/** Ed25519 seeds. */
export interface Secrets {
  person: Uint8Array
  peer: Uint8Array
}

export interface Ports {
  tcp: number
  /** WebSockets and the page. */
  web: number
  /** WebRTC-direct. */
  udp: number
}

/** A certificate and its key. */
export interface Pem {
  privateKey: string
  pem: string
}

/** What WebRTC-direct proves itself with; its hash is part of the peer's address. */
export interface Certificate extends Pem {
  certhash: string
}

export interface Kept {
  world?: Definition
  /** What admits to `world`, if that is private. */
  secret?: Uint8Array
  /** Who the members of `world` are, if that is private: signed statements. */
  roster?: Uint8Array[]
  /** The latest network settings of `world`, as signed. */
  network?: Uint8Array
  /** The address of the site by which `world` was last entered. */
  site?: string
  /** Whether `world` has had a peer beyond the local network. */
  isExposed?: boolean
  /** The options of these names, as they were at the last start. */
  keep?: boolean
  quota?: number
  /** Peers of `world` that can be dialled, the most recently met first. */
  contacts: readonly Contact[]
  ports?: Ports
  certificate?: Certificate
  pageCertificate?: Pem
}

export const NOTHING_KEPT: Kept = { contacts: [] }

export interface Store {
  readonly secrets: Secrets
  readonly slot: number
  /** Whether a later start finds its disks again. */
  readonly isLasting: boolean
  /** What was kept of the last world when the store was opened. */
  readonly kept: Kept
  /** The worlds that it remembered then, the most recently entered first. A folder has one at most. */
  readonly worldIds: readonly string[]
  /** Empty for a world that it does not remember. Throws a `VorldError` if the record is damaged. */
  keptOf(worldId: string): Kept
  /** Set for a store that belongs to one world for good, and names it in messages. */
  readonly folder?: string
  /** Moves to the lowest slot that is free, before a disk is opened. `isCopy` if another peer runs on this peer's key. */
  moveToFreeSlot(isFree: (slot: number) => boolean, isCopy: boolean): Promise<void>
  /** Changes belong to the `world` that was last given here. A browser holds them back until there is one. */
  keep(changes: Partial<Kept>): Promise<void>
  /** Whether `isExposed` was ever kept with this world. */
  wasExposed(worldId: string): boolean
  /** What this person's peer keeps of a world. Close it before the store. */
  openDisk(worldId: string): Promise<OpenDisk>
  /** Waits for writes, then lets another peer open the store. */
  close: () => Promise<void>
}

export function newSecrets(): Secrets {
  return { person: randomBytes(KEY_BYTES), peer: randomBytes(KEY_BYTES) }
}

/** It names the person too: a keeper's promises must not pass to one who is imported in its place. */
export function diskName(worldId: string, person: Uint8Array): string {
  return `${worldId}-${personOf(personFrom(person).key).slice(0, 8)}`
}

/** For a store that has room for one world. */
export function keepingOnly(kept: Kept): Pick<Store, 'kept' | 'worldIds' | 'keptOf'> {
  const id = kept.world?.world.id
  return { kept, worldIds: id ? [id] : [], keptOf: worldId => (worldId === id ? kept : NOTHING_KEPT) }
}

/** Another world inherits only what belongs to the peer itself. */
export function withChanges(kept: Partial<Kept>, changes: Partial<Kept>): Partial<Kept> {
  const isAnother = kept.world && changes.world && kept.world.world.id !== changes.world.world.id
  return { ...(isAnother ? { ports: kept.ports, certificate: kept.certificate } : kept), ...changes }
}

/** For a peer that keeps nothing: a new person each time. */
export function memoryStore(): Store {
  return {
    secrets: newSecrets(),
    slot: 0,
    isLasting: false,
    ...keepingOnly(NOTHING_KEPT),
    moveToFreeSlot: async () => {},
    keep: async () => {},
    wasExposed: () => false,
    openDisk: async () => ({ ...noDisk(), isHome: true }),
    close: async () => {}
  }
}
