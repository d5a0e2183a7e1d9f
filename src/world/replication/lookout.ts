// Finds out whether anyone is near a place. The peer that is nearest to a square's middle answers for the whole square:
// nobody is nearer than it, so one answer clears a wide area, and only squares with someone in reach are split.
import { Bucket, LOOK_REACH } from '../../../overlay/index.js'
import type { Said, Sender } from '../../messaging/messages.js'
import type { Vector3 } from '../../model/objects.js'
import type { Needs } from './needs.js'

/** Sides of the widest and the narrowest square. */
const WIDEST_TILES = 1024
const NARROWEST_TILES = 2
const REFRESH_MS = 1500
const FORGET_MS = 6000
/** For an answer to be renewed, and for what is then made to arrive. */
const LEAD_SECONDS = 3
const SEEKS = { burst: 100, perSecond: 300 }

interface Square {
  readonly token: number
  readonly x: number
  readonly z: number
  nearest?: { x: number; z: number }
  askedAt: number
  usedAt: number
}

export class Lookout {
  private readonly squares = new Map<string, Square>()
  private readonly byToken = new Map<number, Square>()
  /** In the order in which they fell due, so that each gets its turn. */
  private readonly due = new Set<Square>()
  private readonly seeks = new Bucket(SEEKS)
  private tokens = 0

  constructor(private readonly parts: Needs<'neighbours' | 'messenger' | 'store' | 'interest'>) {}

  isWatched([x, , z]: Readonly<Vector3>, metres: number): boolean | undefined {
    const { rules, tileMetres, neighbours } = this.parts
    const reach = metres + LOOK_REACH * rules.aoi + neighbours.vicinity.strayMetres + LEAD_SECONDS * rules.maxSpeed
    for (let tiles = WIDEST_TILES; tiles >= NARROWEST_TILES; tiles /= 2) {
      const square = this.squareAt(Math.floor(x / tileMetres / tiles), Math.floor(z / tileMetres / tiles), tiles)
      const { nearest } = square
      if (!nearest) return undefined
      if (Math.hypot(nearest.x - x, nearest.z - z) <= reach) return true
      const clearMetres = Math.hypot(nearest.x - square.x, nearest.z - square.z)
      if (clearMetres - Math.hypot(x - square.x, z - square.z) > reach) return false
    }
    return true
  }

  onSeek(sender: Sender, { token }: Said<'seek'>): void {
    this.parts.messenger.send(sender, { kind: 'found', token })
  }

  onFound({ x, z }: Sender, { token }: Said<'found'>): void {
    const square = this.byToken.get(token)
    if (square) square.nearest = { x, z }
  }

  sweep(): void {
    for (const [key, square] of this.squares) {
      if (this.parts.now - square.usedAt < FORGET_MS) continue
      this.squares.delete(key)
      this.byToken.delete(square.token)
      this.due.delete(square)
    }
  }

  private squareAt(column: number, row: number, tiles: number): Square {
    const { now, tileMetres } = this.parts
    const key = `${tiles} ${column} ${row}`
    let square = this.squares.get(key)
    if (!square) {
      // The centre of a tile, since that is where a message for a tile goes.
      const [x, z] = [column, row].map(index => ((index + 0.5) * tiles + 0.5) * tileMetres)
      this.tokens = (this.tokens + 1) % 2 ** 21
      square = { token: this.tokens, x, z, askedAt: -Infinity, usedAt: now }
      this.squares.set(key, square)
      this.byToken.set(square.token, square)
    }
    square.usedAt = now
    if (now - square.askedAt >= REFRESH_MS) this.due.add(square)
    if (this.due.size > 0) this.seek()
    return square
  }

  private seek(): void {
    const { now, store, interest, neighbours, messenger } = this.parts
    for (const square of this.due) {
      const tile = store.tileAt(store.tileIdOf([square.x, 0, square.z], 0))
      if (interest.of(tile).isRoot) square.nearest = neighbours.self
      else if (this.seeks.take(now)) messenger.send(tile, { kind: 'seek', token: square.token })
      else return
      square.askedAt = now
      this.due.delete(square)
    }
  }
}
