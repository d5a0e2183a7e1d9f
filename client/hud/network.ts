// The inspector: what this peer's links, gossip, DHT and disk are doing.
import type { Peer, Stats } from '../../src/browser.js'
import { element, make } from '../ui/element.js'
import { isOpen } from '../ui/panels.js'

const REFRESH_MS = 1000

/** What the page knows beside its peer. */
interface PageFigures {
  scriptMs: number
  drawCalls: number
  voices: { sent: number; heard: number }
}

function rowsOf(now: Stats, before: Stats, seconds: number, page: PageFigures): Record<string, string> {
  const rate = (count: 'bytesSent' | 'bytesReceived'): string =>
    `${((now[count] - before[count]) / seconds / 1000).toFixed(1)} kB/s`
  const { objects, gossip, dht, keeping } = now
  const transports = Object.entries(now.transports).map(([name, count]) => `${count} ${name}`)
  return {
    Avatars: `${now.seen} in view`,
    Links: transports.join(', ') || 'none',
    Traffic: `${rate('bytesSent')} up, ${rate('bytesReceived')} down`,
    Dials: String(now.dials),
    DHT: `${dht.answered} of ${dht.lookUps} look-ups answered`,
    Gossip: `${gossip.topics} topics; ${gossip.published} sent, ${gossip.received} received, ${gossip.rejected} rejected`,
    Objects: `${objects.held} held, ${objects.running} run here`,
    Keeping: `${keeping.seats} seats, ${keeping.leads} led, ${keeping.lines} lines`,
    Voters: String(keeping.voters.length),
    Stored: `${(keeping.bytes / 1e6).toFixed(2)} MB: ${keeping.objects} objects, ${keeping.records} records, ${keeping.blocks} blocks`,
    Unsaved: `${keeping.unsaved}${keeping.problem ? `; the ${keeping.problem} is full or failing` : ''}`,
    Voices: `to ${page.voices.sent}, from ${page.voices.heard}`,
    Frame: `${page.scriptMs.toFixed(1)} ms of script, ${page.drawCalls} draw calls`
  }
}

export function setUpInspector(peer: Pick<Peer, 'stats'>, figures: () => PageFigures): void {
  let last = { stats: peer.stats(), ms: performance.now() }
  const refresh = (): void => {
    if (!isOpen('network')) return
    const now = { stats: peer.stats(), ms: performance.now() }
    const rows = Object.entries(rowsOf(now.stats, last.stats, Math.max(0.001, (now.ms - last.ms) / 1000), figures()))
    element('figures').replaceChildren(
      ...rows.flatMap(([name, value]) => [make('dt', {}, name), make('dd', {}, value)])
    )
    last = now
  }
  element('network').addEventListener('open', refresh)
  setInterval(refresh, REFRESH_MS)
}
