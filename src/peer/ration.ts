export interface Rate {
  burst: number
  perSecond: number
}

/** A token bucket. The function takes the time in milliseconds, and says whether one more is allowed. */
export function ration({ burst, perSecond }: Rate): (now: number) => boolean {
  let tokens = burst
  let filledAt = -Infinity
  return now => {
    tokens = Math.min(burst, tokens + ((now - filledAt) * perSecond) / 1000)
    filledAt = now
    if (tokens < 1) return false
    tokens--
    return true
  }
}
