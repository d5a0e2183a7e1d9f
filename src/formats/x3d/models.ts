// Joins shapes that move as one into a model, so that a scene of many meshes takes few downloads and draw calls.
import { TextureInfo, type Accessor, type Document } from '@gltf-transform/core'
import { levelsOf } from '../models/convert.js'
import { documentOf } from '../models/patches.js'
import { accessorOf } from '../models/pose.js'
import { checkTextures } from '../models/reduce.js'
import { Sources } from '../models/sources.js'
import { primitivesOf, tidy } from '../models/tidy.js'
import { emptyPatch, type ModelTools, type Patch } from '../models/types.js'
import { groupBy } from '../../model/lists.js'
import { add, directionOf, lerp, scaled } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import { forNormals, mirrors, placed, turned, type Affine } from './affine.js'
import { boundsOf, pointAt } from './geometry/faces.js'
import type { Mesh } from './geometry/mesh.js'
import type { Node } from './graph/nodes.js'
import type { Paint } from './paints.js'
import { hasAlpha, isGrey } from './textures.js'

/** Points in a shape's own space, and the way from there to its object's. */
interface Stance {
  points: readonly number[]
  matrix: Affine
}

export interface Surface extends Stance {
  shape: Node
  mesh: Mesh
  paint: Paint
  colour: readonly number[]
  /** For a shape that changes. It is then alone in its model. */
  morph?: { keys: readonly number[]; stances: Stance[] }
}

export interface Built {
  levels: Uint8Array[]
  centre: Vector3
  size: Vector3
}

/** A texture's file. */
export type Pictured = Surface & { picture: Uint8Array | undefined }

function positionsOf({ sources }: Mesh, { points, matrix }: Stance): number[] {
  return sources.flatMap(point => placed(matrix, pointAt(points, point)))
}

/** Those of one group share a material. */
export function byMaterial(surfaces: readonly Pictured[]): Pictured[][] {
  const keyOf = ({ paint }: Pictured): string =>
    [Math.round(20 * paint.opacity), paint.side === 'both', paint.repeats].join()
  return [...groupBy(surfaces, ({ picture }) => picture).values()].flatMap(alike => [...groupBy(alike, keyOf).values()])
}

function patchOf(alike: readonly Pictured[], name: string): Patch {
  const [{ picture, paint }] = alike
  const isTinted = ({ paint }: Pictured): boolean => !picture || paint.tintsTexture || isGrey(picture)
  const hasColours = alike.some(isTinted)
  const patch = emptyPatch(name, { opacity: paint.opacity, texture: picture && name })
  for (const surface of alike) {
    const { mesh, matrix, paint, colour, morph } = surface
    const isBack = paint.side === 'back'
    const [first, turn] = [patch.positions.length / 3, forNormals(matrix)]
    for (const index of mirrors(matrix) !== isBack ? mesh.indices.toReversed() : mesh.indices)
      patch.indices.push(first + index)
    for (const [vertex, point] of mesh.sources.entries()) {
      patch.positions.push(...placed(matrix, pointAt(surface.points, point)))
      const normal = scaled(pointAt(mesh.normals, vertex), isBack ? -1 : 1)
      // Without normals it is shaded face by face, which is right at every key.
      if (!morph) patch.normals.push(...(directionOf(turned(turn, normal)) ?? normal))
      if (picture) patch.uvs.push(...paint.mapped(mesh.uvs.slice(2 * vertex, 2 * vertex + 2)))
      const own = mesh.colours.length > 0 ? pointAt(mesh.colours, vertex).map(part => Math.min(1, part)) : colour
      if (hasColours) patch.colours.push(...(isTinted(surface) ? own : [1, 1, 1]))
    }
  }
  return patch
}

/** One clip, a second long, that blends from key to key. */
function addMorph(document: Document, surface: Surface): void {
  const { keys, stances } = surface.morph!
  const accessor = (type: 'SCALAR' | 'VEC3', values: readonly number[]): Accessor =>
    accessorOf(document, type, Float32Array.from(values))
  const [primitive] = primitivesOf(document)
  const [node] = document.getRoot().listNodes()
  const base = positionsOf(surface.mesh, surface)
  for (const stance of stances) {
    const ways = positionsOf(surface.mesh, stance).map((part, at) => part - base[at])
    primitive.addTarget(document.createPrimitiveTarget().setAttribute('POSITION', accessor('VEC3', ways)))
  }
  const weights = keys.flatMap((_, key) => keys.map((_, target) => Number(key === target)))
  const sampler = document
    .createAnimationSampler()
    .setInput(accessor('SCALAR', keys))
    .setOutput(accessor('SCALAR', weights))
  const channel = document.createAnimationChannel().setTargetNode(node).setTargetPath('weights').setSampler(sampler)
  document.createAnimation('morph').addSampler(sampler).addChannel(channel)
}

/** Undefined if it has no extent. Rejects with a `VorldError` if it is too large. */
export async function buildModel(
  groups: readonly Pictured[][],
  tools: ModelTools,
  notes: Set<string>
): Promise<Built | undefined> {
  const patches = groups.map((alike, index) => patchOf(alike, `texture ${index + 1}`))
  const { low, high } = boundsOf(patches.map(({ positions }) => positions))
  const [centre, size] = [lerp(low, high, 0.5), add(high, low, -1)]
  if (!(Math.max(...size) > 0)) return undefined
  const names = patches.flatMap(({ paint }) => paint.texture ?? [])
  const read = async (name: string): Promise<Uint8Array> =>
    groups[patches.findIndex(patch => patch.name === name)][0].picture!
  const document = await documentOf(patches, new Sources({ names, read }, 'scene'))
  for (const [index, material] of document.getRoot().listMaterials().entries()) {
    const [{ picture, paint }] = groups[index]
    material.setDoubleSided(paint.side === 'both')
    const [across, up] = paint.repeats.map(repeats => TextureInfo.WrapMode[repeats ? 'REPEAT' : 'CLAMP_TO_EDGE'])
    material.getBaseColorTextureInfo()?.setWrapS(across).setWrapT(up)
    if (picture && hasAlpha(picture) && paint.opacity === 1) material.setAlphaMode('MASK')
  }
  if (groups[0][0].morph) addMorph(document, groups[0][0])
  tidy(document, notes)
  checkTextures(document, notes)
  return { levels: await levelsOf(document, tools, notes), centre, size }
}
