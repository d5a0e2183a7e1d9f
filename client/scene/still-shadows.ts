// The shadows of what does not move are laid out once, and then only slide as a whole.
import type { Piece } from '../../kit/three/survey.js'
import type { Vector3 } from '../../src/browser.js'
import { Shadows } from './shadows.js'

export class StillShadows extends Shadows {
  #laid?: { pieces: readonly Piece[]; origin: Readonly<Vector3>; version: number }

  show(pieces: readonly Piece[], origin: Readonly<Vector3>): void {
    const { version } = this.terrain
    if (this.#laid?.pieces !== pieces || this.#laid.version !== version) {
      this.#laid = { pieces, origin, version }
      this.restart(origin)
      for (const piece of pieces) this.putUnder(piece)
    }
    this.position.set(this.#laid.origin[0] - origin[0], 0, this.#laid.origin[2] - origin[2])
  }
}
