// A seat tells apart the tabs of one person, and is the same after a reload.
import { randomBytes } from '@noble/hashes/utils.js'
import { VorldError } from '../api/errors.js'

/** Seats below this are counted out, and those above are drawn. */
export const MAX_SEATS = 256

export interface Seat {
  number: number
  release(): void
}

/** `isFree` rules out the seats that the person holds outside this browser. */
export function takeSeat(prefix: string, isFree: (seat: number) => boolean = () => true): Promise<Seat> {
  return 'locks' in navigator ? lowestFreeSeat(prefix, isFree) : Promise.resolve(randomSeat(prefix))
}

/** The browser frees a Web Lock however its tab ends. */
async function lowestFreeSeat(prefix: string, isFree: (seat: number) => boolean): Promise<Seat> {
  for (let number = 0; number < MAX_SEATS; number++) {
    if (!isFree(number)) continue
    const seat = await new Promise<Seat | undefined>((resolve, reject) => {
      const hold = (lock: Lock | null): Promise<void> | void =>
        lock ? new Promise<void>(release => resolve({ number, release })) : resolve(undefined)
      navigator.locks.request(`${prefix}:seat:${number}`, { ifAvailable: true }, hold).catch(reject)
    })
    if (seat) return seat
  }
  throw new VorldError('data-in-use', `This browser already runs ${MAX_SEATS} peers; close some tabs.`)
}

/** Plain HTTP has no Web Locks. The number is stored only between loads, so that a duplicated tab draws its own. */
function randomSeat(prefix: string): Seat {
  const item = `${prefix}:seat`
  const stored = Number(sessionStorage.getItem(item))
  sessionStorage.removeItem(item)
  const drawn = MAX_SEATS + (new DataView(randomBytes(4).buffer).getUint32(0) >>> 8)
  const number = stored >= MAX_SEATS && stored === stored >>> 0 ? stored : drawn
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
