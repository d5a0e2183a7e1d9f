// Runs in the replay page, which holds its source: so it may use nothing from outside its own body.
import type { Frame } from './frame.js'

/** Lengths are decimetres. */
export interface Replay {
  size: number
  aoi: number
  frames: Frame[]
}

export function play({ size, aoi, frames }: Replay): void {
  const canvas = document.querySelector('canvas')!
  const input = (id: string): HTMLInputElement => document.querySelector(`#${id}`)!
  const [slider, button] = [input('time'), input('play')]
  const pen = canvas.getContext('2d')!
  const view = { x: size / 2, z: size / 2, span: size + aoi }
  let chosen: string | undefined
  let timer: number | undefined

  const scale = (): number => Math.min(canvas.clientWidth, canvas.clientHeight) / view.span
  const pointAt = ({ offsetX, offsetY }: MouseEvent): number[] => [
    view.x + (offsetX - canvas.clientWidth / 2) / scale(),
    view.z + (offsetY - canvas.clientHeight / 2) / scale()
  ]

  function draw(): void {
    const { t, ids, places, cells, links, missed } = frames[slider.valueAsNumber]
    const [pixels, own] = [scale() * devicePixelRatio, ids.indexOf(chosen ?? '')]
    canvas.width = canvas.clientWidth * devicePixelRatio
    canvas.height = canvas.clientHeight * devicePixelRatio
    pen.setTransform(pixels, 0, 0, pixels, canvas.width / 2 - view.x * pixels, canvas.height / 2 - view.z * pixels)
    const stroke = (colour: string, width: number, trace: () => void): void => {
      Object.assign(pen, { strokeStyle: colour, lineWidth: width / scale() })
      pen.beginPath()
      trace()
      pen.stroke()
    }
    const pairs = (list: number[], onlyOwn = false): void => {
      for (let i = 0; i < list.length; i += 2) {
        if (onlyOwn && list[i] !== own && list[i + 1] !== own) continue
        pen.moveTo(places[2 * list[i]], places[2 * list[i] + 1])
        pen.lineTo(places[2 * list[i + 1]], places[2 * list[i + 1] + 1])
      }
    }
    const outline = (cell: number[]): void => {
      pen.moveTo(cell[0], cell[1])
      for (let i = cell.length - 2; i >= 0; i -= 2) pen.lineTo(cell[i], cell[i + 1])
    }
    if (input('cells').checked) stroke('#b9a98a', 1, () => cells.forEach(outline))
    if (input('links').checked) stroke('#0072b240', 1, () => pairs(links))
    if (own >= 0) {
      stroke('#0072b2', 2, () => pairs(links, true))
      stroke('#222', 1, () => pen.arc(places[2 * own], places[2 * own + 1], aoi, 0, 2 * Math.PI))
    }
    if (input('missed').checked) stroke('#d55e00', 2, () => pairs(missed))
    pen.fillStyle = '#222'
    for (let i = 0; i < places.length; i += 2) {
      pen.beginPath()
      pen.arc(places[i], places[i + 1], (i === 2 * own ? 5 : 2.5) / scale(), 0, 2 * Math.PI)
      pen.fill()
    }
    const counts = `${ids.length} peers, ${links.length / 2} links, ${missed.length / 2} missed`
    document.querySelector('output')!.textContent = `${t} s: ${counts}${own >= 0 ? `; showing ${chosen}` : ''}`
  }

  slider.max = String(frames.length - 1)
  slider.value = String(frames.length >> 1)
  document.addEventListener('input', draw)
  window.addEventListener('resize', draw)
  button.addEventListener('click', () => {
    window.clearInterval(timer)
    const step = (): void => {
      slider.value = String((slider.valueAsNumber + 1) % frames.length)
      draw()
    }
    timer = timer === undefined ? window.setInterval(step, 250) : undefined
    button.textContent = timer === undefined ? 'Play' : 'Pause'
  })
  canvas.addEventListener('wheel', event => {
    event.preventDefault()
    const [[x, z], factor] = [pointAt(event), event.deltaY > 0 ? 1.25 : 0.8]
    Object.assign(view, { x: x + (view.x - x) * factor, z: z + (view.z - z) * factor, span: view.span * factor })
    draw()
  })
  canvas.addEventListener('pointermove', ({ buttons, movementX, movementY }) => {
    if (buttons !== 1) return
    Object.assign(view, { x: view.x - movementX / scale(), z: view.z - movementY / scale() })
    draw()
  })
  canvas.addEventListener('click', event => {
    const [[x, z], { ids, places }] = [pointAt(event), frames[slider.valueAsNumber]]
    const gaps = ids.map((_, rank) => Math.hypot(places[2 * rank] - x, places[2 * rank + 1] - z) * scale())
    chosen = ids[gaps.indexOf(Math.min(12, ...gaps))]
    draw()
  })
  draw()
}
