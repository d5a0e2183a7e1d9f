// This peer's cell in the Voronoi diagram of a neighbour's links: the part of the plane that it answers for.
import { squareApart } from '../geometry/site.js'
import { star } from '../geometry/star.js'
import { MAX_LINKS } from '../limits.js'
import type { ActiveLink } from '../links/link.js'
import type { Known } from '../peers/known.js'

const rivals = new Float64Array(2 * (MAX_LINKS + 2))
const bordering = new Int32Array(MAX_LINKS + 2)

/** Redraws `link.borders`, and says whether they changed. Rivals that this peer does not know only widen its cell. */
export function drawCell(self: Known, link: ActiveLink): boolean {
  const found = star(0, 0, rivals, listRivals(link, self), bordering)
  const { borders } = link
  let isChanged = borders.length !== 3 * found
  if (borders.length > 3 * found) borders.length = 3 * found
  for (let i = 0; i < found; i++) {
    const x = rivals[2 * bordering[i]]
    const z = rivals[2 * bordering[i] + 1]
    isChanged ||= borders[3 * i] !== x || borders[3 * i + 1] !== z
    borders[3 * i] = x
    borders[3 * i + 1] = z
    borders[3 * i + 2] = (x * x + z * z) / 2
  }
  return isChanged
}

/** Whether `stranger` would cut into the receiver's own cell, as far as the receiver's links draw that. */
export function wouldBorder(self: Known, link: ActiveLink, stranger: Known): boolean {
  const count = listRivals(link, link.peer)
  setRival(count, self, link.peer)
  setRival(count + 1, stranger, link.peer)
  const found = star(0, 0, rivals, count + 2, bordering)
  for (let i = 0; i < found; i++) if (bordering[i] === count + 1) return true
  return false
}

function listRivals(link: ActiveLink, origin: Known): number {
  let count = 0
  for (const rival of link.neighbours) if (rival?.isCurrent) setRival(count++, rival, origin)
  return count
}

function setRival(index: number, rival: Known, origin: Known): void {
  rivals[2 * index] = rival.siteX - origin.siteX
  rivals[2 * index + 1] = rival.siteZ - origin.siteZ
}

/** `x` and `z` are measured from this peer's site. */
export function isInCell(borders: readonly number[], x: number, z: number): boolean {
  for (let i = 0; i < borders.length; i += 3) if (x * borders[i] + z * borders[i + 1] > borders[i + 2]) return false
  return true
}

/**
 * News of a peer flows away from its site. A receiver that is nearer to it than any of its own links, and has no link
 * to it, is upstream of them all. So the nearest link that the two have in common tells it, whatever the cells say.
 */
export function isWitness(self: Known, link: ActiveLink, subject: Known): boolean {
  const direct = subject.listedLink
  if (!direct) return false
  const mine = squareApart(self, subject)
  const receivers = squareApart(link.peer, subject)
  if (mine < receivers) return false
  for (const rival of link.neighbours) {
    if (!rival?.isCurrent) continue
    const theirs = squareApart(rival, subject)
    if (theirs < receivers || (theirs < mine && direct.neighbours.includes(rival))) return false
  }
  return true
}
