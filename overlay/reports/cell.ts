// This peer's cell in the Voronoi diagram of a neighbour's links: the part of the plane that it answers for.
import { squareApart } from '../geometry/site.js'
import { star } from '../geometry/star.js'
import { MAX_LINKS } from '../limits.js'
import type { ActiveLink } from '../links/link.js'
import type { Known } from '../peers/known.js'

const rivals = new Float64Array(2 * MAX_LINKS)
const bordering = new Int32Array(MAX_LINKS)

/** Redraws `link.borders`, and says whether they changed. Rivals that this peer does not know only widen its cell. */
export function drawCell(self: Known, link: ActiveLink): boolean {
  let count = 0
  for (const rival of link.neighbours) {
    if (!rival?.isCurrent) continue
    rivals[2 * count] = rival.siteX - self.siteX
    rivals[2 * count++ + 1] = rival.siteZ - self.siteZ
  }
  const found = star(0, 0, rivals, count, bordering)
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
