// How a screen finds its leader anywhere in the world, after either has reloaded: by a value that the leader saves.
// Anyone can read a saved value, so it is encrypted with the links' key.
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js'
import { bytesToHex, hexToBytes, managedNonce } from '@noble/ciphers/utils.js'
import type { Json, Peer, Vector3 } from '../../src/browser.js'
import { personOf } from '../avatar/looks.js'
import type { Ticket } from './link.js'

const SAVED_AS = 'wall.1'
const REVIEW_MS = 2000
/** How far the leader may be from what is saved. At rest it is exact, since only those in its room can see it. */
const STRAY = { radii: 0.25, metresAtRest: 1 }

export interface Whereabouts {
  /** Of the leader's peer. */
  id: string
  position: Vector3
}

const cipherOf = (key: string): ReturnType<typeof xchacha20poly1305> => managedNonce(xchacha20poly1305)(hexToBytes(key))

export const metresApart = (a: Readonly<Vector3>, b: Readonly<Vector3>): number => Math.hypot(a[0] - b[0], a[2] - b[2])

export function publishWhereabouts(
  peer: Pick<Peer, 'id' | 'avatar' | 'world' | 'save'>,
  key: string,
  signal: AbortSignal
): void {
  let [saved, before]: Array<Vector3 | undefined> = []
  const review = (): void => {
    const { position } = peer.avatar
    const isAtRest = before !== undefined && metresApart(before, position) < STRAY.metresAtRest
    before = position
    if (saved && metresApart(saved, position) < (isAtRest ? STRAY.metresAtRest : STRAY.radii * peer.world.aoi)) return
    saved = position
    const plain = new TextEncoder().encode(JSON.stringify({ id: peer.id, position } satisfies Whereabouts))
    peer.save(SAVED_AS, bytesToHex(cipherOf(key).encrypt(plain))).catch(() => (saved = undefined))
  }
  review()
  const timer = setInterval(review, REVIEW_MS)
  signal.addEventListener('abort', () => clearInterval(timer))
}

export function withdrawWhereabouts(peer: Pick<Peer, 'save'>): Promise<void> {
  return peer.save(SAVED_AS, null)
}

function unsealed(sealed: Json, key: string): Whereabouts | undefined {
  try {
    return JSON.parse(new TextDecoder().decode(cipherOf(key).decrypt(hexToBytes(sealed as string)))) as Whereabouts
  } catch {
    return undefined
  }
}

/** Undefined if the leader has no wall under that key. Rejects if that cannot be told, and the leader is not in view. */
export async function findLeader(
  peer: Pick<Peer, 'saved' | 'look'>,
  { leader, key }: Ticket
): Promise<Whereabouts | undefined> {
  try {
    return unsealed(await peer.saved(SAVED_AS, leader), key)
  } catch (error) {
    const seen = peer.look({ objects: false }).peers.find(({ id }) => personOf(id) === leader)
    if (seen) return seen
    throw error
  }
}
