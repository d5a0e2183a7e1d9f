// Where a caller can go, and the numbers that lead there.
import type { Vector3 } from '../../../api/types.js'

export type Place = [name: string, position: Vector3]

/** How long a number that may have more digits waits for them. */
const NEXT_DIGIT_MS = 2000
const ELBOW_METRES = 1
const GOLDEN_ANGLE = 2.4

/** By its number or its name. */
export function placeCalled(text: string, places: Place[]): Place | undefined {
  const plain = (name: string): string => name.toLowerCase().replace(/[\s_.-]/g, '')
  return /^\d+$/.test(text) ? places[Number(text)] : places.find(([name]) => plain(name) === plain(text))
}

/** Gathers digits into a number. `#` or a pause ends it, and so does a digit that no other could follow. */
export class Keypad {
  #digits = ''
  #timer?: NodeJS.Timeout

  constructor(
    private readonly places: () => Place[],
    private readonly onNumber: (place: Place | undefined) => void
  ) {}

  press(key: string): void {
    this.stop()
    if (key !== '#') this.#digits += key
    const least = 10 * Number(this.#digits)
    if (key === '#' || least === 0 || least >= this.places().length) this.#finish()
    else this.#timer = setTimeout(() => this.#finish(), NEXT_DIGIT_MS)
  }

  stop(): void {
    clearTimeout(this.#timer)
  }

  #finish(): void {
    const digits = this.#digits
    this.#digits = ''
    if (digits) this.onNumber(placeCalled(digits, this.places()))
  }
}

/** That point, or the first on a spiral around it where none of the others stands. */
export function spotAt([x, y, z]: Vector3, others: Vector3[]): Vector3 {
  for (let step = 0; ; step++) {
    const [angle, radius] = [GOLDEN_ANGLE * step, ELBOW_METRES * Math.sqrt(2 * step)]
    const spot: Vector3 = [x + radius * Math.cos(angle), y, z + radius * Math.sin(angle)]
    if (others.every(other => Math.hypot(other[0] - spot[0], other[2] - spot[2]) >= ELBOW_METRES)) return spot
  }
}
