import { MAX_REFERENCE, OWN_REFERENCE } from '../wire/codes.js'

/** A lost or overtaken pose must never be taken for the next peer under the same reference. */
const REST_MS = 10_000

/** Hands out the short numbers by which one link is told of other peers. */
export class References {
  private next = OWN_REFERENCE + 1
  /** Pairs of a reference and when it was freed, oldest first. */
  private readonly freed: number[] = []

  take(now: number): number | undefined {
    if (this.freed.length > 0 && now - this.freed[1] >= REST_MS) return this.freed.splice(0, 2)[0]
    return this.next <= MAX_REFERENCE ? this.next++ : undefined
  }

  free(now: number, reference: number): void {
    this.freed.push(reference, now)
  }
}
