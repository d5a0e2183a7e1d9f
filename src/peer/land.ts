// The land as users meet it. All that changes it is loaded with the first stroke, or the first that arrives.
import { refuse } from '../api/checks.js'
import type { GroundSquare, Peer, Stroke } from '../api/types.js'
import { ignore } from '../async/signals.js'
import type { Definition } from '../identity/definition.js'
import { hillsOf, type StrokeKind } from '../world/index.js'
import type { Driver } from './driver/driver.js'
import type { Events } from './events/listeners.js'
import type { Objects } from './objects/objects.js'

export interface PeerLand {
  methods: Pick<Peer, 'groundAt' | 'paintAt' | 'changedGround' | StrokeKind | 'undoStroke'>
  changed(square: GroundSquare): void
  /** Emits `ground` for what has changed since the last call. */
  tell(): void
}

export function createLand(driver: Driver, events: Events, ask: Objects['ask'], latest: () => Definition): PeerLand {
  const { world } = driver
  const untold = new Map<string, GroundSquare>()

  function tell(): void {
    for (const [key, square] of untold) if (untold.delete(key)) events.emit('ground', square)
  }

  function change<T>(input: Parameters<typeof ask<T>>[0]): Promise<T> {
    const run = (): Promise<T> => {
      const answer = ask(input)
      queueMicrotask(tell)
      return answer
    }
    if (world.terrain) return run()
    const answer = driver.loadTerrain().then(run)
    answer.catch(ignore)
    return answer
  }

  const brush = (kind: StrokeKind) => (given: Stroke) => {
    // The caller may reuse its array before the first stroke has been made.
    const stroke = { ...given, position: Array.isArray(given?.position) ? [...given.position] : given?.position }
    return change((_, now, done) => world.stroke(now, kind, stroke, done))
  }

  return {
    methods: {
      groundAt(x, z) {
        checkPlace(x, z)
        const { scene, seed } = latest()
        return (hillsOf(scene.land, seed)?.(x, z) ?? 0) + (world.terrain?.riseAt(x, z) ?? 0)
      },
      paintAt(x, z) {
        checkPlace(x, z)
        return world.terrain?.paintAt(x, z) ?? null
      },
      changedGround: () => world.terrain?.squares() ?? [],
      sculpt: brush('sculpt'),
      flatten: brush('flatten'),
      paint: brush('paint'),
      undoStroke: () => change((_, now, done) => world.undoStroke(now, done))
    },
    changed: square => untold.set(`${square.x},${square.z}`, square),
    tell
  }
}

function checkPlace(x: unknown, z: unknown): void {
  if (typeof x !== 'number' || typeof z !== 'number') refuse('The place', 'two numbers, x and z', [x, z])
}
