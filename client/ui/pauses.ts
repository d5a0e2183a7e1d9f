// A notice for as long as the ledger is paused.
import type { Peer } from '../../src/browser.js'
import { note } from './log.js'
import { noticeOf } from './notice.js'
import { PAUSES } from './refusals.js'

/** Registers a read to repeat whenever the ledger resumes. Nobody asked for it, so a failure is not shown. */
export type OnResume = (refresh: () => Promise<unknown>) => void

export function showPauses(peer: Pick<Peer, 'on'>): OnResume {
  const show = noticeOf('paused')
  const refreshes: Array<() => Promise<unknown>> = []
  peer.on('ledger', ({ running, why }) => {
    show(why ? PAUSES[why] : undefined)
    if (!running) return
    note('Trading has resumed.')
    for (const refresh of refreshes) refresh().catch(() => {})
  })
  return refresh => void refreshes.push(refresh)
}
