// Writes an object and its parts as a scene file.
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { Document, isSeq, visit } from 'yaml'
import type { Files, Quaternion, Vector3 } from '../../api/types.js'
import { assetIn } from '../../wire/blocks.js'
import type { Described } from '../../world/index.js'
import { KIN, MAX_OBJECT_NAME_LENGTH } from '../../model/limits.js'
import { FORMAT } from './schema.js'

const SCENE_FILE = 'scene.yaml'

const rounded = (value: number): number => Number(value.toFixed(5)) || 0

/** The reverse of a scene's rotation, which is about z, then x, then y. */
function toDegrees([x, y, z, w]: Quaternion): Vector3 {
  const sine = 2 * (w * x - y * z)
  const radians =
    Math.abs(sine) < 0.9999999
      ? [
          Math.asin(sine),
          Math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y)),
          Math.atan2(2 * (x * y + w * z), 1 - 2 * (x * x + z * z))
        ]
      : [(Math.sign(sine) * Math.PI) / 2, Math.atan2(2 * (w * y - x * z), 1 - 2 * (y * y + z * z)), 0]
  return radians.map(angle => rounded((180 * angle) / Math.PI)) as Vector3
}

function namesOf(family: readonly Described[]): Map<string, string> {
  const names = new Map<string, string>()
  const taken = new Set<string>()
  for (const { id, options } of family) {
    const wanted = options.name ?? 'part'
    const name = taken.has(wanted) ? `${wanted.slice(0, MAX_OBJECT_NAME_LENGTH - 8)} (${names.size})` : wanted
    taken.add(name)
    names.set(id, name)
  }
  return names
}

/** `family` has parents first. Its root is written above the origin, at its height over `ground`. Wires out of it are dropped. */
export async function writeScene(
  family: readonly Described[],
  ground: number,
  readAsset: (id: string) => Promise<Uint8Array>
): Promise<Files> {
  const files: Files = {}
  const names = namesOf(family)
  const models = new Map<unknown, string>()
  const written = new Map<string | undefined, { children?: object[] }>()
  for (const [index, { id, options }] of family.entries()) {
    const { parent, position = [0, 0, 0], rotation, props: allProps, on = {}, lasting: _, name: __, ...rest } = options
    const { model, ...otherProps } = allProps ?? {}
    if (assetIn(model) && !models.has(model)) {
      models.set(model, `model-${models.size + 1}.glb`)
      files[models.get(model)!] = await readAsset(model as string)
    }
    const props = models.has(model) ? otherProps : (allProps ?? {})
    const targetOf = (tell: string): string | undefined =>
      tell.startsWith(KIN)
        ? names.get(family.find(one => one.options.name === tell.slice(KIN.length))?.id ?? '')
        : names.get(tell)
    const wires = Object.entries(on).flatMap(([event, all]) => {
      const inside = all.map(wire => ({ ...wire, tell: targetOf(wire.tell) })).filter(({ tell }) => tell)
      return inside.length > 0 ? [[event, inside] as const] : []
    })
    const degrees = rotation && toDegrees(rotation)
    const object = {
      name: names.get(id),
      ...rest,
      // In a scene a dynamic body is shared unless it says otherwise.
      shared: rest.body === 'dynamic' ? (rest.shared ?? false) : rest.shared,
      position: (index === 0 ? [0, position[1] - ground, 0] : position).map(rounded),
      rotation: degrees?.some(Boolean) ? degrees : undefined,
      model: models.get(model),
      props: Object.keys(props).length > 0 ? props : undefined,
      on: wires.length > 0 ? Object.fromEntries(wires) : undefined
    }
    if (index > 0) (written.get(parent)!.children ??= []).push(object)
    written.set(id, object as object)
  }
  const scene = { vorld: FORMAT, objects: [written.get(family[0].id)] }
  const document = new Document(scene, { aliasDuplicateObjects: false })
  visit(document, (_, node) => {
    if (isSeq(node)) node.flow = node.toJSON().every(Number.isFinite)
  })
  return { [SCENE_FILE]: utf8ToBytes(document.toString({ flowCollectionPadding: false })), ...files }
}
