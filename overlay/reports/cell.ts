// This peer's cell in the Voronoi diagram of a neighbour's links: the part of the plane that it answers for. A point is in
// it if none of those rivals is nearer, so the cell is never drawn. Rivals that this peer does not know only widen it.
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { star } from '../geometry/star.js'
import { MAX_LINKS } from '../limits.js'
import type { ActiveLink, Link } from '../links/link.js'
import { bitOf, wordOf } from '../links/listings.js'
import type { Known } from '../peers/known.js'

/** The sites of the rivals, and their places in the roster. One link is reviewed at a time, so all overlays share these. */
const sites = new Float64Array(2 * (MAX_LINKS + 2))
const indices = new Int32Array(MAX_LINKS + 2)
const bordering = new Int32Array(MAX_LINKS + 2)
let count = 0
/** The places in the roster of all the others. Only they can lie in a cell, since a rival is nearest to itself. */
let strangers = new Int32Array(256)

export const strangerAt = (rank: number): number => strangers[rank]

/** Returns the number of strangers. The other functions here are about the link that this was last called for. */
export function gatherRivals({ roster, listings }: Core, { slot }: ActiveLink): number {
  const { words } = listings
  const word = wordOf(slot)
  const shift = 31 - Math.clz32(bitOf(slot))
  const known = roster.all.length
  if (strangers.length < known) strangers = new Int32Array(2 * known)
  let listed = 0
  // Without a branch, which would be guessed wrong half the time.
  for (let index = 0; index < known; index++) {
    indices[listed] = strangers[index - listed] = index
    listed += (words[2 * index + word] >> shift) & 1
  }
  for (let rival = 0; rival < listed; rival++) {
    sites[2 * rival] = roster.sites[2 * indices[rival]]
    sites[2 * rival + 1] = roster.sites[2 * indices[rival] + 1]
  }
  count = listed
  return known - listed
}

/** Whether no rival is nearer to the point than the root of `square`. */
export function isUnrivalled(x: number, z: number, square: number): boolean {
  for (let rival = 0; rival < count; rival++) {
    if ((sites[2 * rival] - x) ** 2 + (sites[2 * rival + 1] - z) ** 2 < square) return false
  }
  return true
}

/** Whether `stranger` would cut into the receiver's own cell, as its links draw that. */
export function wouldBorder(self: Known, { peer }: ActiveLink, stranger: Known): boolean {
  sites[2 * count] = self.siteX
  sites[2 * count + 1] = self.siteZ
  sites[2 * count + 2] = stranger.siteX
  sites[2 * count + 3] = stranger.siteZ
  const found = star(peer.siteX, peer.siteZ, sites, count + 2, bordering)
  for (let i = 0; i < found; i++) if (bordering[i] === count + 1) return true
  return false
}

/**
 * News of a peer flows away from its site, so a receiver that is nearer to it than all its links are is upstream of
 * them. It is told by a link that has the news from further upstream still: for each such source, by the nearest.
 */
export function isWitness({ self, listings }: Core, link: ActiveLink, subject: Known): boolean {
  let upstream: Link | undefined
  let upstreamSquare = squareApart(link.peer, subject)
  for (const source of subject.sources) {
    if (!source.isTrusted || !source.peer || squareApart(source.peer, subject) >= upstreamSquare) continue
    upstream = source
    upstreamSquare = squareApart(source.peer, subject)
  }
  if (!upstream) return false
  const { siteX, siteZ } = subject
  const mine = squareApart(self, subject)
  for (let rival = 0; rival < count; rival++) {
    const isFellow = (listings.words[2 * indices[rival] + wordOf(upstream.slot)] & bitOf(upstream.slot)) !== 0
    if (isFellow && (sites[2 * rival] - siteX) ** 2 + (sites[2 * rival + 1] - siteZ) ** 2 < mine) return false
  }
  return true
}
