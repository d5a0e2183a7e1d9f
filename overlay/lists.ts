/** Removes one occurrence, filling its gap with the last item: order is not kept. */
export function removeFrom<T>(list: T[], item: T): void {
  const index = list.indexOf(item)
  if (index < 0) return
  list[index] = list[list.length - 1]
  list.pop()
}

/** Lists that exist by the million hold one item or none. They are replaced, not grown: growing reserves 17 slots. */
export const NONE: readonly never[] = []

export function plus<T extends object>(list: readonly T[], item: T): readonly T[] {
  return list.length === 0 ? [item] : list.toSpliced(list.length, 0, item)
}

export function minus<T>(list: readonly T[], item: T): readonly T[] {
  const index = list.indexOf(item)
  return index < 0 ? list : list.length === 1 ? NONE : list.toSpliced(index, 1)
}
