// This peer's own picture of the overlay: cells, links, the radius and avatars. Up is -z.
import type { Avatar, CellMap, Vector3 } from '../../src/browser.js'
import type { Board } from '../avatar/board.js'
import { textColourOf } from '../avatar/looks.js'
import { element } from '../ui/element.js'

/** Half the map's width, in radii of interest. */
const REACH = 1.15
const MAX_DOTS = 256

export function drawMinimap({ cells }: CellMap, aoi: number, board: Board, others: Avatar[], gate?: Vector3): void {
  const { position, heading } = board
  const canvas = element('minimap', HTMLCanvasElement)
  const context = canvas.getContext('2d')
  const width = canvas.clientWidth
  if (!context || width === 0) return
  const pixels = Math.round(width * devicePixelRatio)
  if (canvas.width !== pixels) canvas.width = canvas.height = pixels
  context.setTransform(pixels / width, 0, 0, pixels / width, pixels / 2, pixels / 2)
  context.clearRect(-width / 2, -width / 2, width, width)

  // Subtracted here, in doubles: a canvas transform has single precision.
  const scale = width / 2 / (aoi * REACH)
  const place = (x: number, z: number): [number, number] => [(x - position[0]) * scale, (z - position[2]) * scale]
  const trace = (points: Array<[number, number]>): void => {
    context.beginPath()
    for (const [x, y] of points) context.lineTo(x, y)
    context.closePath()
  }
  const circle = ([x, y]: [number, number], radius: number): void => {
    context.beginPath()
    context.arc(x, y, radius, 0, 2 * Math.PI)
  }

  const [own] = cells
  context.strokeStyle = 'rgb(255 255 255 / 35%)'
  for (const cell of cells) {
    trace(cell.polygon.map(corner => place(...corner)))
    context.fillStyle = cell.id === null ? 'rgb(255 255 255 / 6%)' : textColourOf(cell.id, cell === own ? 0.5 : 0.16)
    context.fill()
    context.stroke()
  }

  context.strokeStyle = '#ffd08ab0'
  for (const cell of cells) {
    if (!cell.linked || cell === own) continue
    trace([place(...own.site), place(...cell.site)])
    context.stroke()
  }

  context.strokeStyle = 'rgb(255 255 255 / 75%)'
  context.setLineDash([3, 4])
  circle([0, 0], aoi * scale)
  context.stroke()
  context.setLineDash([])

  for (const avatar of others.slice(0, MAX_DOTS)) {
    context.fillStyle = textColourOf(avatar.id)
    circle(place(avatar.position[0], avatar.position[2]), 2.8)
    context.fill()
  }

  if (gate) {
    const [x, y] = place(gate[0], gate[2])
    // One that is off the map shows at its edge.
    const shrink = Math.min(1, (width / 2 - 6) / Math.max(Math.abs(x), Math.abs(y)))
    circle([x * shrink, y * shrink], 4)
    context.strokeStyle = '#ffb21e'
    context.lineWidth = 2
    context.stroke()
    context.lineWidth = 1
  }

  context.rotate(-heading)
  context.fillStyle = '#fff'
  context.fill(new Path2D('M0 -7L5 5L0 2L-5 5Z'))
}
