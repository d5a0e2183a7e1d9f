// The models that the page holds. The nearest get the room, and those out of sight are forgotten.
import type { Group } from 'three'
import type { Peer, Vector3 } from '../../src/browser.js'
import { checkGlb } from '../objects/glb-check.js'
import { noteRefusal } from '../ui/log.js'
import type { Mould } from './instanced-model.js'

const MAX_HELD = 64
/** Of all textures, which then take a quarter of a gigabyte. */
const MAX_PIXELS = 48_000_000
const FORGET_MS = 20_000
const RETRY_MS = 10_000
/** One must be this much nearer than another to take its room, or two would keep taking each other's. */
const NEARER_METRES = 5

interface Held {
  readonly asset: string
  readonly reading: AbortController
  mould?: Mould
  pixels: number
  wantedMs: number
  /** Of its nearest copy. */
  metres: number
}

export class ModelShelf {
  readonly #held = new Map<string, Held>()
  #nowMs = 0

  constructor(
    private readonly peer: Peer,
    private readonly group: Group
  ) {}

  restart(seconds: number): void {
    for (const one of this.#held.values()) {
      if (one.wantedMs < this.#nowMs) one.metres = Infinity
      if (this.#nowMs - one.wantedMs > FORGET_MS) this.#forget(one)
      else one.mould?.restart(seconds)
    }
    this.#nowMs = performance.now()
  }

  /** Undefined until a level of it has come. */
  mouldFor(asset: string, at: Readonly<Vector3>, metres: number): Mould | undefined {
    let one = this.#held.get(asset)
    if (!one) {
      const [spare] = this.#held.size < MAX_HELD ? [] : this.#fartherThan(metres)
      if (spare) this.#forget(spare)
      if (this.#held.size === MAX_HELD) return undefined
      this.#held.set(asset, (one = { asset, reading: new AbortController(), pixels: 0, wantedMs: 0, metres }))
      this.#read(one, [...at])
    }
    one.metres = one.wantedMs === this.#nowMs ? Math.min(one.metres, metres) : metres
    one.wantedMs = this.#nowMs
    return one.mould
  }

  /** The farthest first. */
  #fartherThan(metres: number): Held[] {
    return [...this.#held.values()]
      .filter(one => one.metres > metres + NEARER_METRES)
      .sort((a, b) => b.metres - a.metres || 0)
  }

  #forget(one: Held): void {
    one.reading.abort()
    one.mould?.dispose()
    this.#held.delete(one.asset)
  }

  #makeRoom(one: Held, pixels: number): boolean {
    const sum = (some: Iterable<Held>): number => [...some].reduce((total, other) => total + other.pixels, 0)
    const lacking = (): number => sum(this.#held.values()) - one.pixels + pixels - MAX_PIXELS
    const spare = this.#fartherThan(one.metres).sort((a, b) => b.pixels - a.pixels)
    if (lacking() > sum(spare)) return false
    while (lacking() > 0) this.#forget(spare.shift()!)
    return true
  }

  #read(one: Held, at: Vector3): void {
    const { signal } = one.reading
    const loading = import('./instanced-model.js')
    let [casting, isShown] = [Promise.resolve(), true]
    const cast = async (bytes: Uint8Array): Promise<void> => {
      const glb = checkGlb(bytes)
      isShown = !signal.aborted && this.#makeRoom(one, glb.pixels)
      if (!isShown) return
      one.pixels = glb.pixels
      const mould = await (await loading).mouldOf(glb)
      if (signal.aborted) return mould.dispose()
      one.mould?.dispose()
      this.group.add((one.mould = mould).group)
    }
    const onLevel = (bytes: Uint8Array): void => {
      casting = casting.then(() => cast(bytes)).catch((error: unknown) => noteRefusal('A model is not shown', error))
    }
    // Its author may come by, or there may be room for it later.
    const retry = (): unknown => setTimeout(() => signal.aborted || this.#read(one, at), RETRY_MS)
    this.peer.readAsset(one.asset, { at, onLevel, signal }).then(() => casting.then(() => isShown || retry()), retry)
  }
}
