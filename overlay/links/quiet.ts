// A link is quiet in one direction if no third peer's view rests on it: it carries only its sender's own poses, and the
// receiver passes those on to nobody. Its heartbeats are then rarer. If the two ends judge differently, a ping follows.
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { MAX_LINKS } from '../limits.js'
import { OWN_REFERENCE } from '../wire/codes.js'
import type { Link } from './link.js'

/** A receiver that has pinged is taken at its word for this long. */
const MISSED_MS = 10_000

/** By slot. */
const squares = new Float64Array(MAX_LINKS)
const relays = new Uint8Array(MAX_LINKS)

/** As its receiver sees it. */
export function mayBeQuiet({ boundCount, peer }: Link): boolean {
  return boundCount === 1 && peer?.reports.length === 0
}

/** A peer that has no link to this one hears of it from the nearest link that they share. */
export function reviewQuietLinks({ now, self, links, peerTable, linkLists, tuning }: Core): void {
  if (!tuning.quietLinks) return
  let mayBeAnyQuiet = false
  for (const link of links.active) {
    squares[link.slot] = squareApart(link.peer, self)
    relays[link.slot] = 0
    mayBeAnyQuiet ||= link.reports.length === 1
  }
  // In a crowd every link reports others, so the search is spared.
  for (let index = 0; mayBeAnyQuiet && index < peerTable.all.length; index++) {
    const slot = peerTable.all[index].listedLink ? -1 : linkLists.leastSlot(index, squares)
    if (slot >= 0) relays[slot] = 1
  }
  for (const link of links.active) {
    const isQuiet = link.reports.length === 1 && !relays[link.slot] && now - link.missedAt > MISSED_MS
    if (link.isQuiet && !isQuiet) link.reportUnder(OWN_REFERENCE)?.touch()
    link.isQuiet = isQuiet
  }
}
