// Who hears whom, and how loudly.

/** Metres at which a voice is silent. */
export const DEFAULT_RANGE = 25
/** The share of the range within which it is at full volume. */
const WHOLE = 0.12
/** Hysteresis: a call that has begun lasts this share farther, so that it does not come and go at the edge. */
const SLACK = 0.2
/** A speaker sends to this many of the nearest. */
export const MAX_LISTENERS = 8
export const MAX_HEARD = 12

export function loudnessAt(metres: number, range: number): number {
  return Math.min(1, Math.max(0, (1 - metres / range) / (1 - WHOLE))) ** 2
}

/** A listener's own estimate of the distance may be a little over its speaker's. */
export function isInEarshot(metres: number, range: number): boolean {
  return metres < range * (1 + 2 * SLACK)
}

export function chooseListeners(
  near: Array<{ id: string; metres: number }>,
  isListening: (id: string) => boolean,
  range = DEFAULT_RANGE
): string[] {
  return near
    .map(({ id, metres }) => ({ id, metres: metres - (isListening(id) ? SLACK * range : 0) }))
    .filter(({ metres }) => metres < range)
    .sort((a, b) => a.metres - b.metres)
    .slice(0, MAX_LISTENERS)
    .map(({ id }) => id)
}
