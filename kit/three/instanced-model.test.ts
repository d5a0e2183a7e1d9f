import {
  AnimationClip,
  Bone,
  BoxGeometry,
  BufferAttribute,
  Group,
  Matrix4,
  Mesh,
  MeshStandardMaterial,
  PlaneGeometry,
  Skeleton,
  SkinnedMesh,
  Texture,
  Vector3,
  VectorKeyframeTrack
} from 'three'
import { expect, test } from 'vitest'
import { InstancedModel } from './instanced-model.js'

function skinnedCube(): InstancedModel {
  const shape = new BoxGeometry(100, 100, 100)
  shape.setAttribute('skinIndex', new BufferAttribute(new Uint16Array(4 * 24), 4))
  shape.setAttribute(
    'skinWeight',
    new BufferAttribute(
      Float32Array.from({ length: 4 * 24 }, (_, at) => Number(at % 4 === 0)),
      4
    )
  )
  const [mesh, bone] = [new SkinnedMesh(shape, new MeshStandardMaterial()), new Bone()]
  mesh.bind(new Skeleton([bone]))
  const holding = (name: string, y: number) =>
    new AnimationClip(name, 1, [new VectorKeyframeTrack(`${bone.uuid}.position`, [0, 1], [0, y, 0, 0, y, 0])])
  return new InstancedModel(new Group().add(bone, mesh), [
    holding('Idle', 0),
    holding('Walk', 100),
    holding('Run', 300)
  ])
}

test('copies of a skinned model fit their boxes, and each plays its own clip, on bones without names too', () => {
  const model = skinnedCube()
  model.restart(0.1)
  const input = [{ clip: 'Walk' }, { clip: 'unknown' }, { speed: 9 }]
  for (const [at, wanted] of input.entries())
    model.put({ key: String(at), size: [2, 9, 9], ...wanted }, new Matrix4(), { isAnimated: true })
  model.group.updateMatrixWorld(true)
  const tops: number[] = []
  model.group.traverse(part => {
    if (part instanceof SkinnedMesh) tops.push(part.localToWorld(part.getVertexPosition(0, new Vector3())).y)
  })
  expect(tops).toEqual([3, 1, 7].map(y => expect.closeTo(y)))
})

test('a still copy keeps each set of texture coordinates that its material reads', () => {
  const second = [0.25, 0.5, 0.75, 0.5, 0.25, 0, 0.75, 0]
  const shape = new PlaneGeometry().setAttribute('uv1', new BufferAttribute(Float32Array.from(second), 2))
  const material = new MeshStandardMaterial({
    map: new Texture(),
    emissiveMap: Object.assign(new Texture(), { channel: 1 })
  })
  const [{ geometry }] = new InstancedModel(new Mesh(shape, material), []).group.children as Mesh[]
  expect([...geometry.attributes.uv1.array]).toEqual(second)
  expect(geometry.attributes.uv.array).toEqual(shape.attributes.uv.array)
})

test('a clip stands where the clock says, however long its copy has been drawn', () => {
  const heightAfter = (clocks: number[]): number => {
    const mesh = new Mesh(new BoxGeometry(), new MeshStandardMaterial())
    const rise = new VectorKeyframeTrack(`${mesh.uuid}.position`, [0, 4], [0, 0, 0, 0, 4, 0])
    const model = new InstancedModel(new Group().add(mesh), [new AnimationClip('Rise', 4, [rise])])
    for (const clock of clocks) {
      model.restart(0.1, clock)
      model.put({ key: 'one', size: [1, 1, 1] }, new Matrix4(), { isAnimated: true })
    }
    return model.group.children.at(-1)!.getObjectByName(mesh.name)!.position.y
  }
  expect(heightAfter([6.8, 6.9, 7])).toBeCloseTo(heightAfter([7]))
  expect((heightAfter([7, 8]) - heightAfter([7]) + 4) % 4).toBeCloseTo(1)
})
