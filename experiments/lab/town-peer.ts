// One peer that only walks.
import { enterWorld } from '../../src/index.js'
import { ownSettings, serve } from './members.js'
import { AOI, onSteps, walkOf, type Walk } from './walks.js'

const settings = ownSettings<Walk & { contact?: string }>()
const motionAt = walkOf(settings)
const way = settings.contact ? { invite: settings.contact } : { world: { aoi: AOI } }
const peer = await enterWorld({ ...way, host: '0.0.0.0', at: motionAt(Date.now()).position })
onSteps(settings, nowMs => peer.move(motionAt(nowMs)))
const look = (): object => ({ atMs: Date.now(), peers: peer.look({ objects: false }).peers })
serve({ id: peer.id, invite: peer.invite }, { look })
