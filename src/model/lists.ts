/** The value of the key, which is made and set if there is none. */
export function ensure<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => NoInfer<Value>
): Value {
  let value = map.get(key)
  if (value === undefined) map.set(key, (value = make()))
  return value
}

export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>()
  for (const item of items) ensure(groups, keyOf(item), () => []).push(item)
  return groups
}

/** A new list that ends with `item`, and drops the oldest beyond `max`. */
export function latest<T>(items: readonly T[], item: T, max: number): T[] {
  return [...items.slice(1 - max), item]
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size)
  )
}
