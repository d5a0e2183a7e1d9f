// A list of things that a leader has and its screens copy. Only what has changed is sent.

/** A hundredth of a millimetre, and of a milliradian. */
const PRECISION = 1e5

export type Pose = readonly number[]

/** `traits` change seldom, and `pose` in any frame. */
export interface Row<Traits> {
  traits: Traits
  pose: Pose
}

/** Rows go by number, which is shorter than an id. */
export interface Changes<Traits> {
  rows: Array<[number: number, pose: Pose, traits?: Traits]>
  gone: number[]
}

export const NO_CHANGES: Changes<never> = { rows: [], gone: [] }

export const rounded = (pose: Pose): Pose => pose.map(part => Math.round(part * PRECISION) / PRECISION)

export class Table<Traits extends { id: string }> {
  #rows = new Map<string, Row<Traits> & { number: number }>()
  #numbered = 0

  /** Takes all its rows anew. */
  update(rows: ReadonlyArray<Row<Traits>>): Changes<Traits> {
    const before = this.#rows
    const changed: Changes<Traits>['rows'] = []
    this.#rows = new Map()
    for (const { traits, pose: exact } of rows) {
      const [old, pose] = [before.get(traits.id), rounded(exact)]
      const number = old?.number ?? this.#numbered++
      before.delete(traits.id)
      this.#rows.set(traits.id, { number, traits, pose })
      if (!old || (old.traits !== traits && JSON.stringify(old.traits) !== JSON.stringify(traits)))
        changed.push([number, pose, traits])
      else if (pose.some((part, at) => part !== old.pose[at])) changed.push([number, pose])
    }
    return { rows: changed, gone: Array.from(before.values(), ({ number }) => number) }
  }

  /** What brings an empty copy up to date. */
  whole(): Changes<Traits> {
    return { rows: Array.from(this.#rows.values(), ({ number, pose, traits }) => [number, pose, traits]), gone: [] }
  }
}

export class Copy<Traits> {
  readonly #rows = new Map<number, Row<Traits>>()

  apply({ rows, gone }: Changes<Traits>): void {
    for (const number of gone) this.#rows.delete(number)
    for (const [number, pose, traits = this.#rows.get(number)!.traits] of rows) this.#rows.set(number, { traits, pose })
  }

  /** Each row, with the pose that it will have after `next`. */
  map<Result>(next: Changes<Traits>, make: (row: Row<Traits>, nextPose: Pose) => Result): Result[] {
    const poses = new Map(next.rows.map(([number, pose]) => [number, pose]))
    return Array.from(this.#rows, ([number, row]) => make(row, poses.get(number) ?? row.pose))
  }
}
