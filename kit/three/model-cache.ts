// A cache of loaded models. It evicts the farthest when it is full, and any that stays out of sight.
import type { Group } from 'three'
import type { Peer, Vector3 } from '../../src/browser.js'
import { checkGlb } from './glb-check.js'
import type { Style } from './style.js'
import type { InstancedModel } from './instanced-model.js'

const MAX_HELD = 64
/** Of all textures, which then take a quarter of a gigabyte. */
const MAX_PIXELS = 48_000_000
const EVICT_MS = 20_000
const RETRY_MS = 10_000
/** Hysteresis: a model evicts another only if it is this much nearer, or two would keep evicting each other. */
const NEARER_METRES = 5

interface CachedModel {
  readonly asset: string
  readonly reading: AbortController
  model?: InstancedModel
  pixels: number
  wantedMs: number
  /** Of its nearest copy. */
  metres: number
}

export class ModelCache {
  readonly #held = new Map<string, CachedModel>()
  #nowMs = 0

  constructor(
    private readonly peer: Pick<Peer, 'readAsset'>,
    private readonly group: Group,
    private readonly style: Pick<Style, 'repaint' | 'onError'>
  ) {}

  restart(seconds: number, clock: number): void {
    for (const one of this.#held.values()) {
      if (one.wantedMs < this.#nowMs) one.metres = Infinity
      if (this.#nowMs - one.wantedMs > EVICT_MS) this.#evict(one)
      else one.model?.restart(seconds, clock)
    }
    this.#nowMs = performance.now()
  }

  /** Undefined until one of the model's levels of detail has loaded. */
  get(asset: string, at: Readonly<Vector3>, metres: number): InstancedModel | undefined {
    let one = this.#held.get(asset)
    if (!one) {
      const [spare] = this.#held.size < MAX_HELD ? [] : this.#fartherThan(metres)
      if (spare) this.#evict(spare)
      if (this.#held.size === MAX_HELD) return undefined
      this.#held.set(asset, (one = { asset, reading: new AbortController(), pixels: 0, wantedMs: 0, metres }))
      this.#read(one, [...at])
    }
    one.metres = one.wantedMs === this.#nowMs ? Math.min(one.metres, metres) : metres
    one.wantedMs = this.#nowMs
    return one.model
  }

  clear(): void {
    for (const one of this.#held.values()) this.#evict(one)
  }

  /** The farthest first. */
  #fartherThan(metres: number): CachedModel[] {
    return [...this.#held.values()]
      .filter(one => one.metres > metres + NEARER_METRES)
      .sort((a, b) => b.metres - a.metres || 0)
  }

  #evict(one: CachedModel): void {
    one.reading.abort()
    one.model?.dispose()
    this.#held.delete(one.asset)
  }

  #makeRoom(one: CachedModel, pixels: number): boolean {
    const sum = (some: Iterable<CachedModel>): number => [...some].reduce((total, other) => total + other.pixels, 0)
    const lacking = (): number => sum(this.#held.values()) - one.pixels + pixels - MAX_PIXELS
    const spare = this.#fartherThan(one.metres).sort((a, b) => b.pixels - a.pixels)
    if (lacking() > sum(spare)) return false
    while (lacking() > 0) this.#evict(spare.shift()!)
    return true
  }

  #read(one: CachedModel, at: Vector3): void {
    const { signal } = one.reading
    const loading = import('./instanced-model.js')
    let [converting, isShown] = [Promise.resolve(), true]
    const convert = async (bytes: Uint8Array): Promise<void> => {
      const glb = checkGlb(bytes)
      isShown = !signal.aborted && this.#makeRoom(one, glb.pixels)
      if (!isShown) return
      one.pixels = glb.pixels
      const model = await (await loading).loadModel(glb, this.style.repaint)
      if (signal.aborted) return model.dispose()
      one.model?.dispose()
      this.group.add((one.model = model).group)
    }
    const onLevel = (bytes: Uint8Array): void => {
      converting = converting.then(() => convert(bytes)).catch(this.style.onError)
    }
    // A peer that has the asset may join, or the cache may have room later.
    const retry = (): unknown => setTimeout(() => signal.aborted || this.#read(one, at), RETRY_MS)
    this.peer.readAsset(one.asset, { at, onLevel, signal }).then(() => converting.then(() => isShown || retry()), retry)
  }
}
