import { expect, test } from 'vitest'
import { checkGlb } from './glb-check.js'

function glb(json: object, data = new Uint8Array(24)): Uint8Array {
  const text = new TextEncoder().encode(JSON.stringify(json))
  const words = (...values: number[]) => new Uint8Array(Uint32Array.from(values).buffer)
  return Buffer.concat([words(0x46546c67, 2, 0, text.length, 0x4e4f534a), text, words(data.length, 0x4e4942), data])
}

const mesh = (count: number) => ({
  accessors: [{ count, type: 'VEC3' }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }]
})
const png = (side: number) =>
  Buffer.from(`89504e47${'0'.repeat(24)}${side.toString(16).padStart(8, '0').repeat(2)}`, 'hex')
const pictured = { images: [{ bufferView: 0 }], bufferViews: [{ byteLength: 24 }] }

test('a plain model passes', () => {
  expect(() => checkGlb(glb({ ...mesh(300), ...pictured, nodes: [{ mesh: 0 }] }, png(2048)))).not.toThrow()
})

test.each([
  [glb({ images: [{ uri: 'http://127.0.0.1:9/a.png' }] }), 'URL'],
  [glb({ buffers: [{ uri: 'data.bin' }] }), 'URL'],
  [glb({ extensionsUsed: ['EXT_mesh_gpu_instancing'] }), 'extension'],
  [glb({ ...mesh(3), nodes: [{ mesh: 0, extensions: { EXT_mesh_gpu_instancing: {} } }] }), 'extension'],
  [glb({ ...mesh(300_000), nodes: [{ mesh: 0 }, { mesh: 0 }, { mesh: 0 }] }), 'triangles'],
  [glb(mesh(1e9)), 'too large'],
  [glb({ nodes: [{ children: [1, 1] }, {}] }), 'tree'],
  [glb(pictured, png(30_000)), 'textures'],
  [glb({ meshes: [{}] }), 'damaged'],
  [Buffer.concat([glb({}), glb({}).subarray(12)]), 'damaged'],
  [new Uint8Array(3), 'damaged']
])('refusal %#', (bytes, reason) => expect(() => checkGlb(bytes)).toThrow(reason))
