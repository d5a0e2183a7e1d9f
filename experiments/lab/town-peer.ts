// One peer that walks, and edits when it is told to.
import { enterWorld, type WorldObject } from '../../src/index.js'
import { editorOf, type Things } from './edits.js'
import { ownSettings, serve } from './members.js'
import { AOI, MAX_SPEED, onSteps, walkOf, type Walk } from './walks.js'

const settings = ownSettings<Walk & { contact?: string; epochMs: number }>()
const motionAt = walkOf(settings)
const way = settings.contact ? { invite: settings.contact } : { world: { aoi: AOI, maxSpeed: MAX_SPEED } }
const peer = await enterWorld({ ...way, host: '0.0.0.0', at: motionAt(Date.now()).position })
onSteps(settings, nowMs => peer.move(motionAt(nowMs)))
const look = (): object => ({ atMs: Date.now(), peers: peer.look({ objects: false }).peers })
const things: Things = {
  spawn: position => peer.spawn({ position, shared: true, props: { stamp: 0 } }),
  inView: () => peer.look().objects,
  set: (id, stamp) => peer.object(id)!.set({ props: { stamp } }),
  listen(hear) {
    const tell = ({ id, props }: WorldObject): void => hear(id, props.stamp as number)
    peer.on('add', tell)
    peer.on('change', ({ object }) => tell(object))
  }
}
serve({ id: peer.id, invite: peer.invite }, { look, ...editorOf(things, settings) })
