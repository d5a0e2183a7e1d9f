// From a model as people have it to the GLB that worlds use, with a coarse one to show first.
import type { Document } from '@gltf-transform/core'
import type { Model, ModelOptions } from '../../api/types.js'
import { checkKeys, refuse, shown } from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import { createIo, isGlb, readGltf } from './gltf.js'
import { joinInstances } from './instances.js'
import {
  badModel,
  checkLimit,
  MAX_INPUT_TRIANGLES,
  MAX_MODEL_BYTES,
  MAX_PIXELS,
  MAX_TEXTURE_SIDE,
  MAX_TRIANGLES
} from './limits.js'
import { applyMasks } from './masks.js'
import { guessUnit, measure, sizeOf, standsOnZ, standUp, trustMetres, UNITS } from './measure.js'
import { readObj } from './obj.js'
import { documentOf } from './patches.js'
import { accessorOf, morphed, weightsOf } from './pose.js'
import { checkTextures, countPixels, shrinkTextures, thin, unshare } from './reduce.js'
import { baseName, Sources } from './sources.js'
import { isThreeDs, readThreeDs } from './three-ds.js'
import { countTriangles, nodesOf, primitivesOf, prune, tidy } from './tidy.js'
import type { ModelFiles } from '../files/folder.js'
import type { ModelTools } from './types.js'

const ENDINGS = ['glb', 'gltf', 'vrm', 'obj', '3ds']
const LEAST_TEXTURE_SIDE = 128
const COARSE = { triangles: 1000, side: 48 }
/** A smaller model arrives as soon as a coarse one would. */
const PROMPT_BYTES = 48_000

const endingOf = (name: string): string => name.split('.').at(-1)!.toLowerCase()

/** The model among the files. One that comes alone may be a GLB under any name. */
export function mainOf(names: readonly string[]): string {
  const [main] = ENDINGS.flatMap(ending => names.filter(name => endingOf(name) === ending))
  if (main !== undefined || names.length === 1) return main ?? names[0]
  throw unknownFormat(names)
}

function unknownFormat(names: readonly string[]): VorldError {
  return badModel(`${names.length === 1 ? `${shown(names[0])} is not` : 'None of the files is'} glTF, GLB, OBJ or 3DS.`)
}

export async function convertModel(
  files: ModelFiles,
  main: string,
  options: ModelOptions,
  tools: ModelTools
): Promise<Model> {
  checkKeys('The options object', options, ['up', 'unit'])
  const { up, unit } = options
  if (up !== undefined && up !== 'y' && up !== 'z') refuse('Up', '"y" or "z"', up)
  if (unit !== undefined && !Object.hasOwn(UNITS, unit)) refuse('The unit', Object.keys(UNITS).join(', '), unit)
  const sources = new Sources(files, main)
  const { notes } = sources
  const { document, usualUp, isInMetres } = await read(sources, tools)
  tidy(document, notes)
  joinInstances(document)
  checkLimit(countTriangles(document), MAX_INPUT_TRIANGLES, 'triangles')
  checkTextures(document, notes)
  const asRead = measure(document)
  const isOnZ = up === undefined && usualUp === undefined && standsOnZ(asRead)
  if (isOnZ) notes.add('It stands on z = 0, so z is taken to be up.')
  const isTurned = isOnZ || (up ?? usualUp) === 'z'
  if (isTurned) standUp(document)
  const [extent, triangles] = [isTurned ? measure(document) : asRead, countTriangles(document)]
  const metres = unit ? UNITS[unit] : (isInMetres ? trustMetres : guessUnit)(extent, notes)
  const size = sizeOf(extent, metres, notes)
  const animations = document.getRoot().listAnimations()
  const clips = animations.map((clip, index) => clip.setName(clip.getName() || `clip ${index + 1}`).getName())
  const levels = await levelsOf(document, tools, notes)
  const name = baseName(main).replace(/\.\w*$/, '')
  return { name, levels, size, triangles, area: extent.area, clips, notes: [...notes] }
}

/** It changes the document. */
export async function levelsOf(document: Document, tools: ModelTools, notes: Set<string>): Promise<Uint8Array[]> {
  const fine = await fit(document, tools, notes)
  const coarse = fine.length > PROMPT_BYTES ? await coarsen(document, tools) : fine
  return coarse.length < Math.min(fine.length / 2, 2 << 20) ? [coarse, fine] : [fine]
}

/** With the conventions of its format. */
interface Read {
  document: Document
  usualUp?: 'y' | 'z'
  isInMetres?: boolean
}

async function read(sources: Sources, tools: ModelTools): Promise<Read> {
  const [bytes, file, ending] = [await sources.readMain(), baseName(sources.main), endingOf(sources.main)]
  if (!isGlb(bytes) && !ENDINGS.includes(ending)) throw unknownFormat([file])
  if (bytes.length === 0) throw badModel(`${file} is empty.`)
  if (isGlb(bytes) || (ending !== 'obj' && ending !== '3ds'))
    return { document: await readGltf(bytes, sources, tools), usualUp: 'y', isInMetres: true }
  if (ending === '3ds' && !isThreeDs(bytes)) throw badModel(`${file} is not a 3DS file.`)
  const patches = ending === 'obj' ? await readObj(bytes, sources) : readThreeDs(bytes, file, sources.notes)
  const document = await documentOf(patches, sources)
  await applyMasks(document, patches, sources, tools)
  return { document, usualUp: ending === '3ds' ? 'z' : undefined }
}

function write(document: Document): Promise<Uint8Array> {
  prune(document)
  return createIo().writeBinary(document)
}

async function fit(document: Document, tools: ModelTools, notes: Set<string>): Promise<Uint8Array> {
  const before = countTriangles(document)
  await thin(document, MAX_TRIANGLES)
  unshare(document)
  const after = countTriangles(document)
  checkLimit(after, 2 * MAX_TRIANGLES, 'triangles in parts too small to reduce')
  if (after < before)
    notes.add(`Its ${before.toLocaleString('en')} triangles are reduced to ${after.toLocaleString('en')}.`)
  let isShrunk = false
  for (let side = MAX_TEXTURE_SIDE; side >= LEAST_TEXTURE_SIDE; side /= 2) {
    if (countPixels(document, side) > MAX_PIXELS) continue
    isShrunk = (await shrinkTextures(document, side, tools, notes)) || isShrunk
    const bytes = await write(document)
    if (bytes.length > MAX_MODEL_BYTES) continue
    if (isShrunk) notes.add(`Its textures are reduced to ${side} pixels a side.`)
    return bytes
  }
  throw new VorldError(
    'too-large',
    `Even when reduced, the model takes over ${MAX_MODEL_BYTES >> 20} MiB; leave out some clips.`
  )
}

async function coarsen(document: Document, tools: ModelTools): Promise<Uint8Array> {
  const root = document.getRoot()
  // It loses its morph targets, and must keep the shape that they give it.
  for (const [mesh, node] of new Map(nodesOf(document).map(one => [one.getMesh(), one]))) {
    if (!mesh || !weightsOf(node).some(Boolean)) continue
    for (const primitive of mesh.listPrimitives())
      primitive.setAttribute('POSITION', accessorOf(document, 'VEC3', morphed(primitive, weightsOf(node))))
  }
  for (const part of [...root.listAnimations(), ...primitivesOf(document).flatMap(one => one.listTargets())])
    part.dispose()
  for (const holder of [...root.listMeshes(), ...root.listNodes()]) holder.setWeights([])
  await thin(document, COARSE.triangles)
  await shrinkTextures(document, COARSE.side, tools, new Set())
  return write(document)
}
