import { useEffect, useState } from 'react'
import { enterWorld, type EnterOptions, type Peer } from '../../src/browser.js'
import { useLatest } from './latest.js'

/** It has neither while it is entering. */
export interface Entry {
  peer?: Peer
  error?: Error
}

const ENTERING: Entry = {}

/** Settles once all earlier peers have left. One that came sooner would be a second avatar, in another slot. */
let departures: Promise<unknown> = Promise.resolve()

/**
 * Enters when the component mounts, and leaves when it unmounts. It enters anew when `invite`, `site` or `data` changes;
 * the other options are read only then. With null it waits.
 */
export function useWorld(options: EnterOptions | null = {}): Entry {
  const latest = useLatest(options)
  const key = options && JSON.stringify([options.invite, options.site, options.data])
  const [state, setState] = useState<{ key: string; entry: Entry }>()

  useEffect(() => {
    if (key === null) return undefined
    const [given, visit] = [latest.current, new AbortController()]
    const signal = AbortSignal.any(given?.signal ? [given.signal, visit.signal] : [visit.signal])
    // StrictMode unmounts at once and mounts again, so its first mount never gets as far as entering.
    const entering = departures.then(() => {
      signal.throwIfAborted()
      return enterWorld({ ...given, signal })
    })
    const settle = (entry: Entry): unknown => visit.signal.aborted || setState({ key, entry })
    entering.then(
      peer => settle({ peer }),
      (error: Error) => settle({ error })
    )
    return () => {
      visit.abort()
      setState(undefined)
      departures = Promise.allSettled([departures, entering.then(peer => peer.leave())]).then(() => {})
    }
  }, [key, latest])

  return state?.key === key ? state.entry : ENTERING
}
