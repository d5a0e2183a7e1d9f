// A link is quiet in one direction if no third peer's view rests on it: it carries only its sender's own poses, and the
// receiver passes those on to nobody. Its heartbeats are then rarer. If the two ends judge differently, a ping follows.
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { OWN_REFERENCE } from '../wire/codes.js'
import type { Link } from './link.js'

/** A receiver that has pinged is taken at its word for this long. */
const MISSED_MS = 10_000

/** As its receiver sees it. */
export function mayBeQuiet({ boundCount, peer }: Link): boolean {
  return boundCount === 1 && peer?.reports.length === 0
}

/** A peer that has no link to this one hears of it from the nearest link that they share. */
export function reviewQuietLinks({ now, self, links, peerTable, linkLists, tuning }: Core): void {
  if (!tuning.quietLinks) return
  const nearestFirst = links.active.toSorted((a, b) => squareApart(a.peer, self) - squareApart(b.peer, self))
  const relays = new Set<Link | undefined>()
  // In a crowd every link reports others, so the search is spared.
  for (const known of links.active.some(link => link.reports.length === 1) ? peerTable.all : []) {
    if (!known.listedLink) relays.add(nearestFirst.find(link => linkLists.has(link, known)))
  }
  for (const link of links.active) {
    const isQuiet = link.reports.length === 1 && !relays.has(link) && now - link.missedAt > MISSED_MS
    if (link.isQuiet && !isQuiet) link.reportUnder(OWN_REFERENCE)?.touch()
    link.isQuiet = isQuiet
  }
}
