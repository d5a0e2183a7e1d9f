// The part of a `Peer` that carries objects between worlds as scene files. The parser and the writer load when needed.
import type { ObjectOptions, Peer, Vector3, WorldObject } from '../../api/types.js'
import { checkedVector, checkFunction, checkKeys, checkText } from '../../api/checks.js'
import { heldFolder } from '../../formats/files/folder.js'
import type { LoadTools } from '../../formats/models/import.js'
import type { Runtime } from '../../async/runtime.js'
import { ignore } from '../../async/signals.js'
import type { Behaviours } from '../../world/index.js'
import { KIN } from '../../model/limits.js'
import type { Calls } from '../driver/calls.js'
import type { Objects } from './objects.js'

interface Parts {
  calls: Calls
  runtime: Runtime
  objects: Objects
  assets: Pick<Peer, 'addAsset' | 'readAsset'>
  behaviours: Behaviours
  loadTools: LoadTools
  here: () => Vector3
  groundAt: Peer['groundAt']
}

export function createScenes(parts: Parts): Pick<Peer, 'describe' | 'exportScene' | 'spawnScene'> {
  const { calls, runtime, objects, assets, behaviours, loadTools, here, groundAt } = parts
  const describe: Peer['describe'] = object => {
    checkText("An object's id or name", object)
    return calls.call((world, now) => world.describe(now, object))
  }
  return {
    describe,

    async exportScene(object) {
      const family = describe(object)
      const { writeScene } = await runtime.outside(import('../../formats/scene/write.js'))
      const [x, , z] = family[0].options.position ?? [0, 0, 0]
      return writeScene(family, groundAt(x, z), id => assets.readAsset(id))
    },

    async spawnScene(files, position = here(), options = {}) {
      checkKeys('The options object', options, ['onWarning'])
      const { onWarning = console.warn } = options
      checkFunction('onWarning', onWarning)
      const origin = checkedVector('The position', position)
      const folder = heldFolder(files)
      const compiled = await runtime.outside(
        Promise.all([import('../../formats/main-file.js'), import('../../formats/compile.js')]).then(
          async ([{ mainFileOf }, { compileScene }]) =>
            compileScene(folder, await mainFileOf(folder), behaviours, loadTools, true)
        )
      )
      for (const warning of compiled.warnings ?? []) onWarning(warning)
      for (const levels of compiled.assets ?? []) assets.addAsset(levels)
      const made = new Map<string, WorldObject>()
      const answers: Array<Promise<unknown>> = []
      try {
        for (const { drives: _, moves: __, ...options } of compiled.scene.objects) {
          const { object, acknowledged } = objects.begin(placed(options, made.get(options.parent ?? ''), origin))
          made.set(options.name, object)
          answers.push(acknowledged)
        }
      } catch (error) {
        for (const object of made.values()) if (object.parent === null) object.remove().catch(ignore)
        throw error
      }
      await Promise.all(answers)
      return [...made.values()].filter(({ parent }) => parent === null)
    }
  }
}

function placed(options: ObjectOptions, parent: WorldObject | undefined, origin: Vector3): ObjectOptions {
  const { position = [0, 0, 0], on } = options
  const wires = Object.entries(on ?? {}).map(([event, some]) => [
    event,
    some.map(wire => ({ ...wire, tell: KIN + wire.tell }))
  ])
  return {
    ...options,
    parent: parent?.id,
    position: parent ? position : (position.map((part, axis) => part + origin[axis]) as Vector3),
    on: on && Object.fromEntries(wires)
  }
}
