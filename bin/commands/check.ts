import type { Command } from 'commander'
import { MAX_COORDINATE } from '../../overlay/index.js'
import { VorldError } from '../../src/api/errors.js'
import type { Behaviours, Scene, Vector3 } from '../../src/world/index.js'
import { placeOf } from '../peer/place.js'
import { numberIn, paths } from '../terminal/flags.js'
import { counted, messageOf, printable, safeJson } from '../terminal/printable.js'
import { UsageError } from '../terminal/usage-error.js'

interface CheckFlags {
  time?: number
  json?: boolean
  behaviours?: string[]
}

interface Outcome {
  objects: Array<{ name: string; position: Vector3 }>
  /** One line for each behaviour that threw. */
  failures: string[]
}

const MAX_PLAY_SECONDS = 36_000
/** From the origin, this covers every place that an object can be. */
const EVERYWHERE = 1.5 * MAX_COORDINATE
/** The peer stands high above triggers and bodies. Height does not count toward the area of interest. */
const ONLOOKER: Vector3 = [0, MAX_COORDINATE / 2, 0]

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description('find the mistakes in a scene file, and play it with nobody in it')
    .argument('<scene>', 'a scene file in YAML, JSON or X3D, or the name of a built-in scene')
    .option(
      '--time <s>',
      'play for this long, in virtual time, and list where each object is',
      numberIn(0, MAX_PLAY_SECONDS)
    )
    .option('--json', 'print {objects: [{name, position}]}, with positions in the world')
    .option('--behaviours <module>', 'a JavaScript or TypeScript file of your own behaviours; may be repeated', paths)
    .action(check)
}

async function check(source: string, { time, json, behaviours: modules = [] }: CheckFlags): Promise<void> {
  const { loadBehaviours } = await import('../peer/behaviours.js')
  const { allBehaviours } = await import('../../src/peer/entry/behaviours.js')
  const { BUILT_IN } = await import('../../src/world/behaviours/built-in/index.js')
  const { loadScene } = await import('../../src/platform/node/load-scene.js')
  const { lineOf, SceneError } = await import('../../src/formats/scene/mistakes.js')
  const own = await loadBehaviours(modules)
  let scene: Scene
  try {
    const loaded = await loadScene(source, allBehaviours(BUILT_IN, own))
    print(process.stderr, loaded.warnings ?? [])
    scene = loaded.scene
  } catch (error) {
    if (error instanceof SceneError) return fail(error.mistakes.map(lineOf))
    throw error instanceof VorldError ? new UsageError(error.message) : error
  }
  const { objects, failures } = await play(scene, own, time ?? 0)
  if (failures.length > 0) return fail(failures.map(failure => `${source}: ${failure}`))
  if (json) return void process.stdout.write(`${safeJson({ objects })}\n`)
  const rows = time === undefined ? [] : objects
  print(process.stdout, [
    ...rows.map(({ name, position }) => `${name} [${position.map(part => Number(part.toFixed(3))).join(', ')}]`),
    `${source}: no mistakes in ${counted(scene.objects.length, 'object')}`
  ])
}

async function play(scene: Scene, behaviours: Behaviours, seconds: number): Promise<Outcome> {
  const { createSimulation } = await import('../../sim/engine/simulation.js')
  const { loadPhysics } = await import('../../src/world/physics/load.js')
  // Containers are opened, since a peer runs only the objects on its own side of one.
  const open = { ...scene, objects: scene.objects.map(object => ({ ...object, container: false })) }
  const physics = seconds > 0 ? await loadPhysics() : undefined
  const sim = createSimulation({ aoi: EVERYWHERE, dht: false, objects: { scene: open, behaviours, physics } })
  const peer = sim.add(ONLOOKER, { via: 'found' })
  // The simulator would deliver the engine late, to model its download.
  if (physics) peer.world.usePhysics(peer.now, physics)
  sim.runFor(1000 * seconds)
  const ranks = new Map(scene.objects.map(({ name }, index) => [name, index]))
  const rankOf = ({ name }: { name: string }): number => ranks.get(name) ?? ranks.size
  const views = peer.world.look(peer.now).toSorted((a, b) => rankOf(a) - rankOf(b))
  const failures = peer.failures.map(({ id, behaviour, error }) => {
    const name = JSON.stringify(views.find(view => view.id === id)?.name || id)
    return `${placeOf(error)}The behaviour ${behaviour} of ${name} threw: ${messageOf(error)}`
  })
  return {
    objects: views.map(({ name, worldPosition }) => ({ name, position: [...worldPosition] })),
    failures: [...new Set(failures)]
  }
}

function fail(lines: string[]): void {
  print(process.stderr, lines)
  process.exitCode = 1
}

function print(output: NodeJS.WriteStream, lines: string[]): void {
  output.write(lines.map(line => `${printable(line)}\n`).join(''))
}
