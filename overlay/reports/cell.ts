// This peer's cell in the Voronoi diagram of a neighbour's links: the part of the plane that it answers for.
import { squareApart } from '../geometry/site.js'
import { star } from '../geometry/star.js'
import { MAX_LINKS } from '../limits.js'
import type { ActiveLink, Link } from '../links/link.js'
import type { Known } from '../peers/known.js'

const rivals = new Float64Array(2 * (MAX_LINKS + 2))
const bordering = new Int32Array(MAX_LINKS + 2)

/**
 * Redraws `link.borders` and `link.theirBorders`, and says whether they changed. Rivals that this peer does not know
 * only widen the cells.
 */
export function drawCells(self: Known, link: ActiveLink): boolean {
  const isMineChanged = draw(link.borders, listRivals(link, self))
  const count = listRivals(link, link.peer)
  setRival(count, self, link.peer)
  return draw(link.theirBorders, count + 1) || isMineChanged
}

function draw(borders: number[], count: number): boolean {
  const found = star(0, 0, rivals, count, bordering)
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

/** Whether `stranger` would cut into the receiver's own cell, as its links draw that. */
export function wouldBorder({ theirBorders, peer }: ActiveLink, stranger: Known): boolean {
  const count = theirBorders.length / 3
  for (let i = 0; i < count; i++) {
    rivals[2 * i] = theirBorders[3 * i]
    rivals[2 * i + 1] = theirBorders[3 * i + 1]
  }
  setRival(count, stranger, peer)
  const found = star(0, 0, rivals, count + 1, bordering)
  for (let i = 0; i < found; i++) if (bordering[i] === count) return true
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

/** `x` and `z` are measured from the cell's own site. */
export function isInCell(borders: readonly number[], x: number, z: number): boolean {
  for (let i = 0; i < borders.length; i += 3) if (x * borders[i] + z * borders[i + 1] > borders[i + 2]) return false
  return true
}

/**
 * News of a peer flows away from its site, so a receiver that is nearer to it than all its links are is upstream of
 * them. It is told by a link that has the news from further upstream still: for each such source, by the nearest.
 */
export function isWitness(self: Known, link: ActiveLink, subject: Known): boolean {
  const mine = squareApart(self, subject)
  let upstream: Link | undefined
  let upstreamSquare = squareApart(link.peer, subject)
  for (const source of subject.sources) {
    if (!source.isTrusted || !source.peer || squareApart(source.peer, subject) >= upstreamSquare) continue
    upstream = source
    upstreamSquare = squareApart(source.peer, subject)
  }
  const fellows = upstream?.neighbours
  return (
    fellows !== undefined &&
    !link.neighbours.some(rival => rival?.isCurrent && squareApart(rival, subject) < mine && fellows.includes(rival))
  )
}
