import { including, NONE } from '../lists.js'
import { MAX_REFERENCE, OWN_REFERENCE } from '../wire/codes.js'

/** A lost or overtaken pose must never be taken for the next peer under the same reference. */
const REST_SECONDS = 10
const SPAN = MAX_REFERENCE + 1

/** Allocates references: the short numbers that stand for peers in one direction of one link. */
export class References {
  private next = OWN_REFERENCE + 1
  /** Each is a reference, plus `SPAN` times the second at which it may be used again. Oldest first. */
  private freed: readonly number[] = NONE

  take(now: number): number | undefined {
    const { freed } = this
    if (freed.length === 0 || now < 1000 * Math.floor(freed[0] / SPAN))
      return this.next <= MAX_REFERENCE ? this.next++ : undefined
    const reference = freed[0] % SPAN
    this.freed = freed.length === 1 ? NONE : freed.toSpliced(0, 1)
    return reference | 0
  }

  free(now: number, reference: number): void {
    this.freed = including(this.freed, reference + SPAN * ((((now + 999) / 1000) | 0) + REST_SECONDS))
  }

  reset(): void {
    this.next = OWN_REFERENCE + 1
    this.freed = NONE
  }
}
