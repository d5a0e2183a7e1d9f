// A slot tells apart the tabs of one person, and is the same after a reload.
import { randomBytes } from '@noble/hashes/utils.js'
import { VorldError } from '../api/errors.js'

/** Slots below this are taken in order, and those above at random. */
export const MAX_SLOTS = 256

interface Slot {
  number: number
  release(): void
}

/** `isFree` rules out the slots that the person holds outside this browser. */
export function takeSlot(prefix: string, isFree: (slot: number) => boolean = () => true): Promise<Slot> {
  return 'locks' in navigator ? lowestFreeSlot(prefix, isFree) : Promise.resolve(randomSlot(prefix))
}

/** The browser frees a Web Lock however its tab ends. */
async function lowestFreeSlot(prefix: string, isFree: (slot: number) => boolean): Promise<Slot> {
  for (let number = 0; number < MAX_SLOTS; number++) {
    if (!isFree(number)) continue
    const slot = await new Promise<Slot | undefined>((resolve, reject) => {
      const hold = (lock: Lock | null): Promise<void> | void =>
        lock ? new Promise<void>(release => resolve({ number, release })) : resolve(undefined)
      navigator.locks.request(`${prefix}:seat:${number}`, { ifAvailable: true }, hold).catch(reject)
    })
    if (slot) return slot
  }
  throw new VorldError('data-in-use', `This browser already runs ${MAX_SLOTS} peers; close some tabs.`)
}

/** Plain HTTP has no Web Locks. The number is stored only between loads, so that a duplicated tab draws its own. */
function randomSlot(prefix: string): Slot {
  const item = `${prefix}:seat`
  const stored = Number(sessionStorage.getItem(item))
  sessionStorage.removeItem(item)
  const drawn = MAX_SLOTS + (new DataView(randomBytes(4).buffer).getUint32(0) >>> 8)
  const number = stored >= MAX_SLOTS && stored === stored >>> 0 ? stored : drawn
  const putBack = (): void => sessionStorage.setItem(item, String(number))
  addEventListener('pagehide', putBack)
  return {
    number,
    release() {
      removeEventListener('pagehide', putBack)
      putBack()
    }
  }
}
