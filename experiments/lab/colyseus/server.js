// A Colyseus room with an interest filter. Velocities cost little, since only changes are sent, and let clients predict.
import { Room, Server } from '@colyseus/core'
import { Encoder, schema, StateView, t } from '@colyseus/schema'
import { WebSocketTransport } from '@colyseus/ws-transport'
import { ownSettings, serve } from '../../../dist/experiments/lab/members.js'
import { AOI } from '../../../dist/experiments/lab/walks.js'

const { port, patchMs } = ownSettings()
/** So that one who enters the radius between two patches is there already. */
const MARGIN = 1.04
Encoder.BUFFER_SIZE = 1 << 18

const Avatar = schema({ x: t.float32(), z: t.float32(), vx: t.int8(), vz: t.int8() }, 'Avatar')
const Thing = schema({ x: t.float32(), z: t.float32(), stamp: t.uint32() }, 'Thing')
const Town = schema({ avatars: t.map(Avatar).view(), things: t.map(Thing).view() }, 'Town')

class TownRoom extends Room {
  state = new Town()
  patchRate = patchMs

  onCreate() {
    this.onMessage(0, ({ sessionId }, [x, z, vx, vz]) => {
      Object.assign(this.state.avatars.get(sessionId), { x: x / 100, z: z / 100, vx, vz })
    })
    const { things } = this.state
    this.onMessage(1, (_, [x, z]) => things.set(String(things.size), new Thing({ x, z, stamp: 0 })))
    this.onMessage(2, (_, [id, stamp]) => (things.get(id).stamp = stamp))
  }

  onJoin(client, { x, z }) {
    this.state.avatars.set(client.sessionId, new Avatar({ x, z, vx: 0, vz: 0 }))
    client.view = new StateView()
  }

  onBeforePatch() {
    const all = [...this.state.avatars.values(), ...this.state.things.values()]
    for (const { sessionId, view } of this.clients) {
      const own = this.state.avatars.get(sessionId)
      for (const other of own ? all : []) {
        const isNear = other !== own && (other.x - own.x) ** 2 + (other.z - own.z) ** 2 <= (MARGIN * AOI) ** 2
        if (isNear !== view.has(other)) view[isNear ? 'add' : 'remove'](other)
      }
    }
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false })
server.define('town', TownRoom)
await server.listen(port)
serve({}, {})
