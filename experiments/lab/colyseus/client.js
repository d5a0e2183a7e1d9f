// One user of the Colyseus room.
import { Client } from '@colyseus/sdk'
import { ownSettings, serve } from '../../../dist/experiments/lab/members.js'
import { onSteps, walkOf } from '../../../dist/experiments/lab/walks.js'

const settings = ownSettings()
const motionAt = walkOf(settings)
const [x, , z] = motionAt(Date.now()).position
const room = await new Client(settings.contact).joinOrCreate('town', { x, z })
let patchedMs = 0
room.onStateChange(() => (patchedMs = Date.now()))
onSteps(settings, nowMs => {
  const { position, velocity } = motionAt(nowMs)
  room.send(0, [100 * position[0], 100 * position[2], 10 * velocity[0], 10 * velocity[2]].map(Math.round))
})

function look() {
  const atMs = Date.now()
  // A pose has waited half a patch at the server, on average.
  const seconds = (atMs - patchedMs + settings.patchMs / 2) / 1000
  const peers = [...(room.state.avatars ?? [])].map(([id, { x, z, vx, vz }]) => ({
    id,
    position: [x + (vx / 10) * seconds, 0, z + (vz / 10) * seconds]
  }))
  return { atMs, peers }
}
serve({ id: room.sessionId }, { look })
