/** Room for what is on its way to other keepers. */
const SLACK = 0.25

/** How much this peer may store, and does. */
export class Quota {
  constructor(
    readonly bytes: number,
    private readonly stores: () => ReadonlyArray<{ readonly bytes: number }>
  ) {}

  get usedBytes(): number {
    return this.stores().reduce((sum, { bytes }) => sum + bytes, 0)
  }

  get isFull(): boolean {
    return this.usedBytes >= this.bytes
  }

  /** Handing things on has not helped, so this peer stores no more at all. */
  get isOverfull(): boolean {
    return this.usedBytes >= (1 + SLACK) * this.bytes
  }
}
