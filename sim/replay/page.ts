// A page that plays a recorded run, and needs nothing but itself.
import { InputError } from '../kernel/errors.js'
import type { Movement } from '../workloads/movement/movement.js'
import type { Frame } from './frame.js'
import { play, type Replay } from './player.js'

/** About 200 bytes of the page each. */
const MAX_PEER_SECONDS = 500_000

export function checkReplay({ ids, endMs }: Movement): void {
  const peerSeconds = Math.round((ids.length * endMs) / 1000)
  if (peerSeconds > MAX_PEER_SECONDS)
    throw new InputError(
      `a replay holds at most ${MAX_PEER_SECONDS} agents times seconds, and this run has ${peerSeconds}`
    )
}

export function replayPage({ area }: Movement, aoi: number, frames: Frame[]): string {
  const replay: Replay = { size: 10 * area.size, aoi: 10 * aoi, frames }
  // An id is the user's text, and must not end the script.
  const data = JSON.stringify(replay).replaceAll('<', '\\u003c')
  const toggle = (name: string, label: string): string =>
    `<label><input type="checkbox" id="${name}" checked> ${label}</label>`
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Vorld replay</title>
<style>
  body { margin: 0; height: 100vh; display: flex; flex-direction: column; font: 15px system-ui, sans-serif; color: #222; background: #fff }
  header { display: flex; flex-wrap: wrap; gap: 8px 16px; align-items: center; padding: 10px 16px; border-bottom: 1px solid #ddd }
  #time { flex: 1; min-width: 200px }
  output { flex-basis: 100%; font-variant-numeric: tabular-nums }
  canvas { flex: 1; min-height: 0; width: 100%; touch-action: none }
</style>
<header>
  <button id="play">Play</button>
  <input type="range" id="time" aria-label="Time">
  ${toggle('cells', 'cells')} ${toggle('links', '<span style="color: #0072b2">links</span>')}
  ${toggle('missed', '<span style="color: #d55e00">missed neighbours</span>')}
  <output></output>
</header>
<canvas title="Scroll to zoom, drag to move, click a peer for its radius and links"></canvas>
<script>(${play.toString()})(${data})</script>
</html>
`
}
