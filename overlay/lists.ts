/** Removes one occurrence, filling its gap with the last item: order is not kept. */
export function removeFrom<T>(list: T[], item: T): void {
  const index = list.indexOf(item)
  if (index < 0) return
  list[index] = list[list.length - 1]
  list.pop()
}
