// Helpers for short lists that exist by the million: `push` on an empty array reallocates it with 17 slots.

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

/** Drops the first `count` items of a list that exists only while it holds something. */
export function without<T>(list: T[], count: number): T[] | undefined {
  list.splice(0, count)
  return list.length > 0 ? list : undefined
}

export function clear(list: unknown[]): void {
  while (list.length > 0) list.pop()
}

/** The list itself if it has that index, else a copy that is filled up to a little beyond it. */
export function reaching<T>(list: T[], index: number, filler: T): T[] {
  if (index < list.length) return list
  const longer = new Array<T>(index + 3 + (index >> 3)).fill(filler)
  for (let at = 0; at < list.length; at++) longer[at] = list[at]
  return longer
}

/** For lists that are replaced, not changed. */
export const NONE: readonly never[] = []

export function including<T>(list: readonly T[], item: T): readonly T[] {
  return list.toSpliced(list.length, 0, item)
}

export function excluding<T>(list: readonly T[], item: T): readonly T[] {
  const index = list.indexOf(item)
  return index < 0 ? list : list.length === 1 ? NONE : list.toSpliced(index, 1)
}

/** A member of such lists, which mostly hold one item or none. */
export interface Listable<T> {
  /** The list of just this item. */
  readonly alone: readonly T[]
}

export function plus<T extends Listable<T>>(list: readonly T[], item: T): readonly T[] {
  return list.length === 0 ? item.alone : including(list, item)
}

export function minus<T extends Listable<T>>(list: readonly T[], item: T): readonly T[] {
  const index = list.indexOf(item)
  if (index < 0) return list
  return list.length === 1 ? NONE : list.length === 2 ? list[1 - index].alone : list.toSpliced(index, 1)
}
