// A summary for people to read.
import type { Summary } from './run.js'

const NAME_WIDTH = 13
const ITEMS_IN_A_LINE = 4

export function formatSummary(summary: Summary): string {
  const { consistency, drift, updateAge, withHeaders, servers, links, joins, dht, relay, recoverySeconds } = summary
  const { islands, discovery, bytesByKind } = summary
  const waits = `mean ${figure(discovery.seconds.mean, 's')}, p99 ${figure(discovery.seconds.p99, 's')}`
  const kinds = Object.entries(bytesByKind).map(([kind, rate]) => `${kind} ${figure(rate)}`)
  const { seconds, hops, unfinished } = joins
  const rows = [
    ['consistency', `${percent(consistency.recall)} of neighbours seen, ${percent(consistency.ghosts)} ghosts`],
    ['drift', `mean ${figure(drift.mean, 'm')}, p99 ${figure(drift.p99, 'm')}`],
    ['update age', `mean ${figure(updateAge.mean, 's')}, p99 ${figure(updateAge.p99, 's')}`],
    ['discovery', `${waits}, ${percent(discovery.missed)} missed`],
    ['islands', `mean ${figure(islands.mean)}, max ${figure(islands.max)}`],
    ['upload', rates(summary.bytesPerPeerSecond, withHeaders.up)],
    ['  by kind', wrapped(kinds)],
    ['download', rates(summary.bytesDownPerPeerSecond, withHeaders.down)],
    ['frames', `${figure(summary.framesPerPeerSecond.mean)} a peer and second`],
    ['links', `mean ${figure(links.mean)}, max ${links.max}`],
    ['dials', `${figure(summary.dialsPerPeerSecond.mean)} a peer and second`],
    ['joins', `${joins.count} done${unfinished > 0 ? `, ${unfinished} unfinished` : ''}`],
    ['join time', `mean ${figure(seconds.mean, 's')}, p99 ${figure(seconds.p99, 's')}`],
    ['join hops', `mean ${figure(hops.mean)} (${figure(joins.dhtRounds.mean)} in the DHT), p99 ${figure(hops.p99)}`],
    ['DHT', dht === null ? 'off' : `${figure(dht.messagesPerPeerSecond)} messages a peer and second, beside the above`]
  ]
  if (servers) {
    const { count, up, upWithHeaders, down } = servers
    const upload = `${figure(up, 'B/s')} up (${figure(upWithHeaders)} with headers)`
    rows.push(['servers', `${count}: ${upload}, ${figure(down)} down`])
  }
  if (relay)
    rows.push(['relay', `${figure(relay.eventsPerSecond)} events a second, ${figure(relay.listeners.mean)} listeners`])
  const own = Object.entries(summary.protocolMetrics ?? {}).map(([name, value]) => `${name} ${figure(value)}`)
  if (own.length > 0) rows.push(['protocol', wrapped(own)])
  if (recoverySeconds === null) rows.push(['recovery', 'not back at 99.9% when the run ended'])
  else if (recoverySeconds !== undefined) rows.push(['recovery', `back at 99.9% ${recoverySeconds} s after healing`])
  const peers = `${summary.peers} ${summary.peers === 1 ? 'peer' : 'peers'}`
  const title = `${peers}, seed ${summary.seed}, measured from ${summary.from} s to ${summary.to} s`
  return [title, ...rows.map(([name, text]) => `  ${name.padEnd(NAME_WIDTH)}${text}`)].join('\n')
}

function wrapped(items: readonly string[]): string {
  const gapAt = (at: number): string => (at % ITEMS_IN_A_LINE > 0 ? ', ' : `,\n  ${' '.repeat(NAME_WIDTH)}`)
  return items.map((item, at) => (at === 0 ? item : gapAt(at) + item)).join('') || 'n/a'
}

function rates({ mean, max }: Summary['bytesPerPeerSecond'], withHeaders: number | null): string {
  return `mean ${figure(mean, 'B/s')} a peer (${figure(withHeaders)} with headers), busiest ${figure(max, 'B/s')}`
}

function figure(value: number | null, unit?: string): string {
  if (value === null) return 'n/a'
  const digits = Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3))
  return unit === undefined ? `${digits}` : `${digits} ${unit}`
}

function percent(share: number | null): string {
  return share === null ? 'n/a' : `${Number((100 * share).toFixed(3))}%`
}
