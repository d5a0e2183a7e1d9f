// Where a speech bubble goes, so that all of it can be read.

const MARGIN_PIXELS = 4

/** In pixels, by the middle of its lower edge. */
export interface Bubble {
  x: number
  y: number
  width: number
  height: number
}

/** The nearest place on the screen, lifted above those that it would overlap if there is room. */
export function placeBubble(wish: Bubble, placed: readonly Bubble[], screen: [width: number, height: number]): Bubble {
  const [side, highest] = [wish.width / 2 + MARGIN_PIXELS, wish.height + MARGIN_PIXELS]
  const x = Math.max(side, Math.min(screen[0] - side, wish.x))
  const nearest = Math.max(highest, Math.min(screen[1], wish.y))
  let y = nearest
  for (const other of placed.toSorted((a, b) => b.y - a.y)) {
    const isBeside = Math.abs(other.x - x) >= (other.width + wish.width) / 2
    if (!isBeside && y > other.y - other.height && y - wish.height < other.y) y = other.y - other.height - MARGIN_PIXELS
  }
  return { ...wish, x, y: y >= highest ? y : nearest }
}
