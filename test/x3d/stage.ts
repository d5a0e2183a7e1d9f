// X3D as text, compiled and then played by the real shared world on a simulated peer.
import { expect } from 'vitest'
import { createSimulation } from '../../sim/index.js'
import { heldFolder } from '../../src/formats/files/folder.js'
import { createIo } from '../../src/formats/models/gltf.js'
import { loadModelTools } from '../../src/platform/node/load-model-tools.js'
import type { Compiled } from '../../src/formats/scene/compiled.js'
import { lineOf, type SceneError } from '../../src/formats/scene/mistakes.js'
import { checkedScene, type Vector3 } from '../../src/world/index.js'
import { compileX3d } from '../../src/formats/x3d/compile.js'

export const x3d = (body: string): string => `<X3D><Scene>\n${body}\n</Scene></X3D>`
export const BOX = '<Shape><Box/></Shape>'
export const route = (from: string, to: string): string => {
  const [[fromNode, fromField], [toNode, toField]] = [from.split('.'), to.split('.')]
  return `<ROUTE fromNode="${fromNode}" fromField="${fromField}" toNode="${toNode}" toField="${toField}"/>`
}
/** The interpolator `I`, played by the clock `T` into a field. */
export const animating = (target: string, kind: string, values: string, clock = 'loop="true"'): string =>
  `<TimeSensor DEF="T" cycleInterval="4" ${clock}/><${kind} DEF="I" key="0 1" keyValue="${values}"/>` +
  route('T.fraction_changed', 'I.set_fraction') +
  route('I.value_changed', target)

type Files = Record<string, string | Uint8Array>
export const folderOf = (files: Files) =>
  heldFolder(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, new Uint8Array(Buffer.from(text))])))
export const compile = (main: Files[string], others: Files = {}, isFragment = false): Promise<Compiled> =>
  compileX3d(folderOf({ 'a.x3d': main, ...others }), 'a.x3d', loadModelTools, isFragment)

export const mistakesIn = (text: string | Uint8Array, others = {}): Promise<string[]> =>
  compile(text, others).then(
    () => [],
    (error: SceneError) => error.mistakes.map(lineOf)
  )

export function play({ scene }: Compiled) {
  const sim = createSimulation({ dht: false, objects: { scene: checkedScene(JSON.parse(JSON.stringify(scene))) } })
  const peer = sim.add([0, 0, 30], { via: 'found' })
  const stage = {
    peer,
    find: (name: string) => peer.world.find(peer.now, name)!,
    all: () => peer.world.look(peer.now),
    wait(seconds: number) {
      sim.runFor(1000 * seconds)
      expect(peer.failures).toEqual([])
      return stage
    },
    click(name: string) {
      peer.world.tell(peer.now, name, 'click')
      return stage.wait(0.01)
    },
    standAt(position: Vector3) {
      sim.teleport(peer, position)
      return stage
    }
  }
  return stage
}

export const played = async (body: string) => play(await compile(x3d(body)))
export const documentOf = ({ assets }: Compiled) => createIo().readBinary(assets![0].at(-1)!)
