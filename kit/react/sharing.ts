const isPlain = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype

/**
 * Structural sharing: a copy of `next` in which each array or plain object that equals its counterpart in `last` is that
 * counterpart. So React sees what has not changed.
 */
export function shared<Value>(last: unknown, next: Value): Value {
  if (Object.is(last, next)) return next
  if (Array.isArray(next)) {
    const before: unknown[] | undefined = Array.isArray(last) ? last : undefined
    const items = next.map((item: unknown, at) => shared(before?.[at], item))
    const isSame = before?.length === items.length && items.every((item, at) => Object.is(item, before[at]))
    return (isSame ? before : items) as Value
  }
  if (!isPlain(next)) return next
  const before = new Map(isPlain(last) ? Object.entries(last) : [])
  const entries = Object.entries(next).map(([name, value]) => [name, shared(before.get(name), value)] as const)
  const isKept = ([name, value]: (typeof entries)[number]): boolean =>
    before.has(name) && Object.is(value, before.get(name))
  return (
    isPlain(last) && before.size === entries.length && entries.every(isKept) ? last : Object.fromEntries(entries)
  ) as Value
}
