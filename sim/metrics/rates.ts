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
  const totals = (): number[][] =>
    run.peers.map(({ traffic, streamTraffic }) => [
      traffic.sent,
      traffic.received,
      streamTraffic.sent + streamTraffic.received
    ])
  const [startMs, before] = [run.now, totals()]
  action()
  const [seconds, after] = [(run.now - startMs) / 1000, totals()]
  const rates = (kind: number): number[] => after.map((total, peer) => (total[kind] - before[peer][kind]) / seconds)
  return { sent: rates(0), received: rates(1), onStreams: rates(2) }
}
