// One stroke of the brush, from press to release: dabs at an even pace along the pointer's way, and one step to undo.
import { VorldError, type Peer, type Stroke, type Vector3 } from '../../src/browser.js'
import type { History, Step } from './history.js'

/** The library takes about ten a second. */
const DAB_MS = 110
/** Of the radius. Dabs that lay farther apart would leave a row of dots. */
const SPACING = 0.6
/** So many dabs may wait behind a quick pointer. The way beyond them is cut short. */
const MAX_WAITING = 16
/** A redo waits for others to acknowledge so many, before it makes more. */
const REDONE_AT_ONCE = 16
/** What one dab raises, in metres. A wide brush digs faster, so that slopes come out alike. */
const RISE = { least: 0.1, perMetre: 0.025 }
/** After these the land is as it was. After any other failure, the dab may still stand. */
const REFUSALS = ['forbidden', 'bad-option', 'bad-coordinates', 'too-large']

export type Tool = 'raise' | 'lower' | 'flatten' | 'paint' | 'wipe'

export interface Setting {
  tool: Tool
  radius: number
  color: string
}

export interface StrokeParts {
  peer: Pick<Peer, 'sculpt' | 'flatten' | 'paint' | 'undoStroke'>
  history: History
  /** Told once, and the stroke has then ended. */
  refused: (error: unknown) => void
}

export class BrushStroke {
  readonly #made: Vector3[] = []
  readonly #waiting: Vector3[] = []
  readonly #timer = setInterval(() => this.#next(), DAB_MS)
  #aim: Vector3
  #isHeld = true
  #hasFailed = false

  readonly #step: Step = {
    undo: async () => {
      this.stop()
      if (!(await this.parts.peer.undoStroke())) throw new Error('only your last 50 strokes can be taken back.')
    },
    redo: async () => {
      for (let first = 0; first < this.#made.length; first += REDONE_AT_ONCE)
        await Promise.all(this.#made.slice(first, first + REDONE_AT_ONCE).map((_, next) => this.#dab(first + next)))
    }
  }

  /** Flattening levels the ground to the height of `start`. */
  constructor(
    private readonly parts: StrokeParts,
    private readonly setting: Setting,
    private readonly start: Vector3
  ) {
    this.#aim = start
    parts.history.add(this.#step)
    this.#next()
  }

  moveTo(place: Vector3): void {
    this.#aim = place
    const spacing = SPACING * this.setting.radius
    while (this.#made.length > 0 && this.#waiting.length < MAX_WAITING) {
      const [x, , z] = this.#waiting.at(-1) ?? this.#made.at(-1)!
      const share = spacing / Math.hypot(place[0] - x, place[2] - z)
      if (share > 1) return
      this.#waiting.push([x + share * (place[0] - x), 0, z + share * (place[2] - z)])
    }
  }

  /** The dabs that wait are still made. */
  release(): void {
    this.#isHeld = false
  }

  stop(): void {
    clearInterval(this.#timer)
  }

  #next(): void {
    const place = this.#waiting.shift() ?? (this.#isHeld ? this.#aim : undefined)
    if (!place) return this.stop()
    const index = this.#made.push(place) - 1
    this.#dab(index).catch((error: unknown) => {
      this.stop()
      if (error instanceof VorldError && REFUSALS.includes(error.code)) {
        this.#made.length = Math.min(index, this.#made.length)
        if (index === 0) this.parts.history.forget(this.#step)
      }
      if (!this.#hasFailed) this.parts.refused(error)
      this.#hasFailed = true
    })
  }

  #dab(index: number): Promise<void> {
    const [{ peer }, { tool, radius, color }] = [this.parts, this.setting]
    const stroke: Stroke = { position: this.#made[index], radius, continues: index > 0 }
    if (tool === 'flatten') return peer.flatten({ ...stroke, height: this.start[1] })
    if (tool === 'paint' || tool === 'wipe') return peer.paint({ ...stroke, color: tool === 'paint' ? color : null })
    return peer.sculpt({ ...stroke, by: (tool === 'raise' ? 1 : -1) * (RISE.least + RISE.perMetre * radius) })
  }
}
