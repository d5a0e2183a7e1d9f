// Shots, detonations and collisions in the world: each is a bright ball for a moment, with an event and a sound.
import { Bucket } from '../../../overlay/index.js'
import { Refusal, type SharedWorld, type Vector3 } from '../../world/index.js'
import { INCIDENTS } from './limits.js'
import { COLLISION, DETONATION, FIRE } from './pdu/types.js'
import { INCIDENT_NAMES, type IncidentData } from './props.js'

const SHOWN_MS = 1500
const KINDS = {
  [FIRE]: { metres: 2, color: '#ffd75e', pitch: 140, seconds: 0.15 },
  [DETONATION]: { metres: 7, color: '#ff7a29', pitch: 55, seconds: 0.6 },
  [COLLISION]: { metres: 2, color: '#ffffff', pitch: 260, seconds: 0.1 }
}

export class Flashes {
  /** When each ends, the earliest first. */
  private readonly shown = new Map<string, number>()
  private readonly allowance = new Bucket(INCIDENTS)

  constructor(private readonly world: SharedWorld) {}

  /** False if there are too many. */
  show(now: number, [x, y, z]: Readonly<Vector3>, data: IncidentData, marking: string | undefined): boolean {
    const { world } = this
    const [name, { metres, color, ...tone }] = [INCIDENT_NAMES[data.type], KINDS[data.type]]
    if (world.isWatched(now, [x, y, z], 0) === false) return true
    if (!this.allowance.take(now)) return false
    try {
      const props = { color, glow: true, opacity: 0.7, text: marking ? `${marking}: ${name}` : name, incident: true }
      const size: Vector3 = [metres, metres, metres]
      const id = world.spawn(now, { name, shape: 'sphere', position: [x, y, z], size, lasting: false, props })
      this.shown.set(id, now + SHOWN_MS)
      world.emit(now, id, name, data)
      world.emit(now, id, 'sound', { ...tone, wave: 'sawtooth', range: 200 })
      return true
    } catch (error) {
      if (error instanceof Refusal) return false
      throw error
    }
  }

  tick(now: number): void {
    for (const [id, endsAt] of this.shown) {
      if (endsAt > now) return
      this.shown.delete(id)
      if (this.world.find(now, id)) this.world.remove(now, id)
    }
  }
}
