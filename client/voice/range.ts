// Who hears whom, and how loudly.

/** Metres: a voice is at full volume within the first, and silent at the second. */
const [WHOLE, GONE] = [3, 25]
/** Hysteresis: a call that has begun lasts this much farther, so that it does not come and go at the edge. */
const SLACK = 5
/** A speaker sends to this many of the nearest. */
export const MAX_LISTENERS = 8
export const MAX_HEARD = 12

export function loudnessAt(metres: number): number {
  return Math.min(1, Math.max(0, (GONE - metres) / (GONE - WHOLE))) ** 2
}

/** A listener's own estimate of the distance may be a little over its speaker's. */
export function isInEarshot(metres: number): boolean {
  return metres < GONE + 2 * SLACK
}

export function chooseListeners(
  near: Array<{ id: string; metres: number }>,
  isListening: (id: string) => boolean
): string[] {
  return near
    .map(({ id, metres }) => ({ id, metres: metres - (isListening(id) ? SLACK : 0) }))
    .filter(({ metres }) => metres < GONE)
    .sort((a, b) => a.metres - b.metres)
    .slice(0, MAX_LISTENERS)
    .map(({ id }) => id)
}
