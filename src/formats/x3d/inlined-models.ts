// The glTF models that Inlines name, each about its own origin.
import { VorldError } from '../../api/errors.js'
import type { Folder } from '../files/folder.js'
import { levelsOf } from '../models/convert.js'
import { createIo } from '../models/gltf.js'
import { importFrom, type LoadTools } from '../models/import.js'
import { measure } from '../models/measure.js'
import { baseName } from '../models/sources.js'
import { addRoot } from '../models/tidy.js'
import { quoted } from '../scene/mistakes.js'
import { add, lerp, scaled } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import { rounded } from './drafts.js'
import { problemIn } from './graph/files.js'
import type { Built } from './models.js'
import type { Node } from './graph/nodes.js'
import type { Report } from './graph/report.js'

/** Returns a function that gives a model with a factor along each axis, or warns why there is none. */
export function createInlinedModels(
  folder: Folder,
  loadTools: LoadTools,
  report: Report
): (node: Node, factors: Vector3) => Promise<Built | undefined> {
  const imported = new Map<string, Uint8Array[] | undefined>()
  const reshaped = new Map<string, Built>()

  async function levelsIn({ file, place }: Node): Promise<Uint8Array[] | undefined> {
    try {
      const { levels, notes } = await importFrom(folder, file!, { up: 'y', unit: 'm' }, loadTools)
      for (const note of notes) report.warn(place, `Of ${quoted(baseName(file!))}: ${note}`)
      return levels
    } catch (error) {
      const problem = error instanceof VorldError ? error.message : problemIn(file!, error)
      return report.warn(place, `This Inline is left out. ${problem}`)
    }
  }

  /** An object keeps its model's proportions, so other ones take a model of their own. */
  async function reshape(levels: Uint8Array[], proportions: Vector3): Promise<Built> {
    const document = await createIo().readBinary(levels.at(-1)!)
    const isChanged = proportions.some(factor => factor !== 1)
    if (isChanged) addRoot(document).setScale(proportions)
    const { low, high } = measure(document)
    return {
      levels: isChanged ? await levelsOf(document, await loadTools(), new Set()) : levels,
      centre: lerp(low, high, 0.5),
      size: add(high, low, -1)
    }
  }

  return async (node, factors) => {
    if (!imported.has(node.file!)) imported.set(node.file!, await levelsIn(node))
    const [levels, most] = [imported.get(node.file!), Math.max(...factors)]
    if (!levels) return undefined
    const proportions = rounded(scaled(factors, 1 / most)).map(factor => factor || 1e-5) as Vector3
    const key = `${proportions.join()} ${node.file}`
    if (!reshaped.has(key)) reshaped.set(key, await reshape(levels, proportions))
    const built = reshaped.get(key)!
    return { ...built, centre: scaled(built.centre, most), size: scaled(built.size, most) }
  }
}
