import {
  AnimationClip,
  Bone,
  BoxGeometry,
  BufferAttribute,
  Group,
  Matrix4,
  MeshStandardMaterial,
  Skeleton,
  SkinnedMesh,
  Vector3,
  VectorKeyframeTrack
} from 'three'
import { expect, test } from 'vitest'
import { Mould } from './mould.js'

function skinnedCube(): Mould {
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
  return new Mould(new Group().add(bone, mesh), [holding('Idle', 0), holding('Walk', 100), holding('Run', 300)])
}

test('copies of a skinned model fit their boxes, and each plays its own clip, on bones without names too', () => {
  const mould = skinnedCube()
  mould.restart(0.1)
  const wishes = [{ clip: 'Walk' }, { clip: 'unknown' }, { speed: 9 }]
  for (const [at, wish] of wishes.entries())
    mould.put({ key: String(at), size: [2, 9, 9], ...wish }, new Matrix4(), { isAnimated: true })
  mould.group.updateMatrixWorld(true)
  const tops: number[] = []
  mould.group.traverse(part => {
    if (part instanceof SkinnedMesh) tops.push(part.localToWorld(part.getVertexPosition(0, new Vector3())).y)
  })
  expect(tops).toEqual([3, 1, 7].map(y => expect.closeTo(y)))
})
