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
export function placeBubble(
  desired: Bubble,
  placed: readonly Bubble[],
  screen: [width: number, height: number]
): Bubble {
  const [side, highest] = [desired.width / 2 + MARGIN_PIXELS, desired.height + MARGIN_PIXELS]
  const x = Math.max(side, Math.min(screen[0] - side, desired.x))
  const nearest = Math.max(highest, Math.min(screen[1], desired.y))
  let y = nearest
  for (const other of placed.toSorted((a, b) => b.y - a.y)) {
    const isBeside = Math.abs(other.x - x) >= (other.width + desired.width) / 2
    if (!isBeside && y > other.y - other.height && y - desired.height < other.y)
      y = other.y - other.height - MARGIN_PIXELS
  }
  return { ...desired, x, y: y >= highest ? y : nearest }
}
