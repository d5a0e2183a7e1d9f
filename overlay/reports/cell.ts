// This peer's cell in the Voronoi diagram of a receiver's links: the area that it must report to that receiver. The
// receiver's other links are the rivals. A point is in the cell if no rival is nearer, so no polygon is ever computed.
// A rival that this peer does not know only widens the cell, and so does one whose heartbeat is overdue.
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { star } from '../geometry/star.js'
import { MAX_LINKS } from '../limits.js'
import type { ActiveLink, Link } from '../links/link.js'
import { bitOf, wordOf } from '../links/link-lists.js'
import type { KnownPeer } from '../peers/known.js'

/**
 * The rivals' sites, and their indices in the peer table. One link is reviewed at a time, so all overlays share these.
 */
const sites = new Float64Array(2 * (MAX_LINKS + 2))
const indices = new Int32Array(MAX_LINKS + 2)
const bordering = new Int32Array(MAX_LINKS + 2)
let count = 0
/** The indices of all other known peers. Only they can lie in this peer's cell, since a rival lies in its own. */
let strangers = new Int32Array(256)

export const strangerAt = (rank: number): number => strangers[rank]

/** Returns the number of strangers. The other functions here are about the link that this was last called for. */
export function gatherRivals({ peerTable, linkLists, links }: Core, { slot }: ActiveLink): number {
  const { words } = linkLists
  const word = wordOf(slot)
  const shift = 31 - Math.clz32(bitOf(slot))
  const known = peerTable.all.length
  if (strangers.length < known) strangers = new Int32Array(2 * known)
  let listed = 0
  // Branch-free, since a branch here would be mispredicted half the time.
  for (let index = 0; index < known; index++) {
    indices[listed] = strangers[index - listed] = index
    listed += (words[2 * index + word] >> shift) & 1
  }
  for (let rival = 0; rival < listed; rival++) {
    const isOverdue = links.hasOverdue && peerTable.all[indices[rival]].link?.isPinged
    sites[2 * rival] = isOverdue ? NaN : peerTable.sites[2 * indices[rival]]
    sites[2 * rival + 1] = peerTable.sites[2 * indices[rival] + 1]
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

/** Whether `stranger` would be an enclosing neighbour of the receiver, among the receiver's links. */
export function wouldBorder(self: KnownPeer, { peer }: ActiveLink, stranger: KnownPeer): boolean {
  sites[2 * count] = self.siteX
  sites[2 * count + 1] = self.siteZ
  sites[2 * count + 2] = stranger.siteX
  sites[2 * count + 3] = stranger.siteZ
  const found = star(peer.siteX, peer.siteZ, sites, count + 2, bordering)
  for (let i = 0; i < found; i++) if (bordering[i] === count + 1) return true
  return false
}

/**
 * Whether this peer must report a subject that lies in the receiver's own cell. Reports flow away from the subject's
 * site, so none of the receiver's links would. Of the links that share a source nearer to the subject than the receiver
 * is, the nearest does.
 */
export function feedsUpstream({ self, linkLists }: Core, link: ActiveLink, subject: KnownPeer): boolean {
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
    const isFellow = (linkLists.words[2 * indices[rival] + wordOf(upstream.slot)] & bitOf(upstream.slot)) !== 0
    if (isFellow && (sites[2 * rival] - siteX) ** 2 + (sites[2 * rival + 1] - siteZ) ** 2 < mine) return false
  }
  return true
}
