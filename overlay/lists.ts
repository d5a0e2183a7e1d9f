// Short lists that exist by the million. Left to itself, an array reserves 17 slots for its first item, and moves them.

/** Removes one occurrence, filling its gap with the last item: order is not kept. */
export function removeFrom<T>(list: T[], item: T): void {
  const index = list.indexOf(item)
  if (index < 0) return
  list[index] = list[list.length - 1]
  list.pop()
}

/** An empty list with slots for so many items, at most 16. It keeps them unless its `length` is set. */
export function withRoom<T>(slots: number): T[] {
  const list = new Array<T>(slots)
  clear(list)
  return list
}

export function clear(list: unknown[]): void {
  while (list.length > 0) list.pop()
}

/** Keeps the order of the rest. */
export function dropFirst(list: unknown[], count: number): void {
  for (let index = count; index < list.length; index++) list[index - count] = list[index]
  for (let dropped = 0; dropped < count; dropped++) list.pop()
}

/** For lists that are replaced, not changed. */
export const NONE: readonly never[] = []

/** A member of such lists, which mostly hold one item or none. */
export interface Listable<T> {
  /** The list of just this item. */
  readonly alone: readonly T[]
}

export function plus<T extends Listable<T>>(list: readonly T[], item: T): readonly T[] {
  return list.length === 0 ? item.alone : list.toSpliced(list.length, 0, item)
}

export function minus<T extends Listable<T>>(list: readonly T[], item: T): readonly T[] {
  const index = list.indexOf(item)
  if (index < 0) return list
  return list.length === 1 ? NONE : list.length === 2 ? list[1 - index].alone : list.toSpliced(index, 1)
}
