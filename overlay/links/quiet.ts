// A link is quiet in one direction if no third peer's view rests on it: it carries only its sender's own poses, and the
// receiver passes those on to nobody. Its heartbeats are then rarer. If the two ends judge differently, a ping follows.
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { OWN_REFERENCE } from '../wire/codes.js'
import { bitOf, wordOf } from './link-lists.js'
import type { Link } from './link.js'

/** A receiver that has pinged is taken at its word for this long. */
const MISSED_MS = 10_000

/** As its receiver sees it. */
export function mayBeQuiet({ boundCount, peer }: Link): boolean {
  return boundCount === 1 && peer?.reports.length === 0
}

/** A peer that has no link to this one hears of it from the nearest link that they share. */
export function reviewQuietLinks({ now, self, links, peerTable, linkLists: { words } }: Core): void {
  const [lowStrangers, highStrangers] = [[] as number[], [] as number[]]
  for (const { index, listedLink } of peerTable.all) {
    if (listedLink) continue
    lowStrangers.push(words[2 * index])
    highStrangers.push(words[2 * index + 1])
  }
  for (const link of links.active.toSorted((a, b) => squareApart(a.peer, self) - squareApart(b.peer, self))) {
    const [own, bit] = [wordOf(link.slot) === 0 ? lowStrangers : highStrangers, bitOf(link.slot)]
    let isRelaying = false
    for (let at = 0; at < own.length; at++) {
      if ((own[at] & bit) === 0) continue
      isRelaying = true
      lowStrangers[at] = highStrangers[at] = 0
    }
    const isQuiet = !isRelaying && link.reports.length === 1 && now - link.missedAt > MISSED_MS
    if (link.isQuiet && !isQuiet) link.reportUnder(OWN_REFERENCE)?.touch()
    link.isQuiet = isQuiet
  }
}
