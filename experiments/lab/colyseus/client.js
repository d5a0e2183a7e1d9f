// One user of the Colyseus room.
import { Callbacks, Client } from '@colyseus/sdk'
import { editorOf } from '../../../dist/experiments/lab/edits.js'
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

const things = {
  spawn: ([x, , z]) => room.send(1, [x, z]),
  inView: () => [...(room.state.things ?? [])].map(([id, { x, z }]) => ({ id, position: [x, 0, z] })),
  set: (id, stamp) => room.send(2, [id, stamp]),
  listen(hear) {
    const callbacks = Callbacks.get(room)
    callbacks.onAdd('things', (thing, id) => callbacks.listen(thing, 'stamp', stamp => hear(id, stamp)))
  }
}
serve({ id: room.sessionId }, { look, ...editorOf(things, settings) })
