// Traffic over a stretch of a run.
type Bytes = Readonly<Record<'sent' | 'received', number>>

interface Run {
  readonly now: number
  readonly peers: ReadonlyArray<{ traffic: Bytes; streamTraffic: Bytes }>
}

/**
 * Bytes a second, for each peer in the run's order. `sent` and `received` are the overlay's frames and gossip, before
 * transport headers. `onStreams` is both directions of keepers' streams, which the other two leave out.
 */
type Rates = Record<'sent' | 'received' | 'onStreams', number[]>

/** No peer may come or go meanwhile. */
export function ratesDuring(run: Run, action: () => void): Rates {
  const totals = (): Rates => ({
    sent: run.peers.map(({ traffic }) => traffic.sent),
    received: run.peers.map(({ traffic }) => traffic.received),
    onStreams: run.peers.map(({ streamTraffic }) => streamTraffic.sent + streamTraffic.received)
  })
  const [startMs, before] = [run.now, totals()]
  action()
  const [seconds, after] = [(run.now - startMs) / 1000, totals()]
  const rates = (kind: keyof Rates): number[] => after[kind].map((total, at) => (total - before[kind][at]) / seconds)
  return { sent: rates('sent'), received: rates('received'), onStreams: rates('onStreams') }
}
