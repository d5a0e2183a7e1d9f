import { useInsertionEffect, useRef } from 'react'

/** What the last committed render gave, for an effect that must not run again when it changes. */
export function useLatest<Value>(value: Value): { readonly current: Value } {
  const latest = useRef(value)
  useInsertionEffect(() => void (latest.current = value))
  return latest
}
