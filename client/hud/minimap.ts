// This peer's own picture of the overlay: cells, links, the radius and avatars. Up is -z.
import type { Avatar, CellMap, Vector3 } from '../../src/browser.js'
import type { Board } from '../avatar/board.js'
import { inkOf } from '../avatar/looks.js'

/** Half the map's width, in radii of interest. */
const REACH = 1.15
const MAX_DOTS = 256

export function drawMinimap(
  canvas: HTMLCanvasElement,
  { cells }: CellMap,
  aoi: number,
  { position, heading }: Board,
  others: Avatar[],
  gate: Vector3 | undefined
): void {
  const pen = canvas.getContext('2d')
  const width = canvas.clientWidth
  if (!pen || width === 0) return
  const pixels = Math.round(width * devicePixelRatio)
  if (canvas.width !== pixels) canvas.width = canvas.height = pixels
  pen.setTransform(pixels / width, 0, 0, pixels / width, pixels / 2, pixels / 2)
  pen.clearRect(-width / 2, -width / 2, width, width)

  // Subtracted here, in doubles: a canvas transform has single precision.
  const scale = width / 2 / (aoi * REACH)
  const place = (x: number, z: number): [number, number] => [(x - position[0]) * scale, (z - position[2]) * scale]
  const trace = (points: Array<[number, number]>): void => {
    pen.beginPath()
    for (const [x, y] of points) pen.lineTo(x, y)
    pen.closePath()
  }
  const circle = ([x, y]: [number, number], radius: number): void => {
    pen.beginPath()
    pen.arc(x, y, radius, 0, 2 * Math.PI)
  }

  const [own] = cells
  pen.strokeStyle = 'rgb(255 255 255 / 35%)'
  for (const cell of cells) {
    trace(cell.polygon.map(corner => place(...corner)))
    pen.fillStyle = cell.id === null ? 'rgb(255 255 255 / 6%)' : inkOf(cell.id, cell === own ? 0.5 : 0.16)
    pen.fill()
    pen.stroke()
  }

  pen.strokeStyle = '#ffd08ab0'
  for (const cell of cells) {
    if (!cell.linked || cell === own) continue
    trace([place(...own.site), place(...cell.site)])
    pen.stroke()
  }

  pen.strokeStyle = 'rgb(255 255 255 / 75%)'
  pen.setLineDash([3, 4])
  circle([0, 0], aoi * scale)
  pen.stroke()
  pen.setLineDash([])

  for (const avatar of others.slice(0, MAX_DOTS)) {
    pen.fillStyle = inkOf(avatar.id)
    circle(place(avatar.position[0], avatar.position[2]), 2.8)
    pen.fill()
  }

  if (gate) {
    const [x, y] = place(gate[0], gate[2])
    // One that is off the map shows at its edge.
    const shrink = Math.min(1, (width / 2 - 6) / Math.max(Math.abs(x), Math.abs(y)))
    circle([x * shrink, y * shrink], 4)
    pen.strokeStyle = '#ffb21e'
    pen.lineWidth = 2
    pen.stroke()
    pen.lineWidth = 1
  }

  pen.rotate(-heading)
  pen.fillStyle = '#fff'
  pen.fill(new Path2D('M0 -7L5 5L0 2L-5 5Z'))
}
