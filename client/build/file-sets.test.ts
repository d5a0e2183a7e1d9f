import { expect, test } from 'vitest'
import { fileSetsOf, straysAmong } from './file-sets.js'

const sorted = (...names: string[]): string[][] =>
  fileSetsOf(Object.fromEntries(names.map(name => [name, new Uint8Array()]))).map(({ files }) => Object.keys(files))

test('each model is an import of its own, with all that it may refer to', () => {
  expect(sorted('a.obj', 'a.mtl', 'deep/B.GLB', 'wood.png')).toEqual([
    ['a.obj', 'a.mtl', 'wood.png'],
    ['deep/B.GLB', 'a.mtl', 'wood.png']
  ])
})

test("a scene's models stay with it", () => {
  expect(sorted('scene.yaml', 'a.glb', 'b.glb')).toEqual([['scene.yaml', 'a.glb', 'b.glb']])
})

test('a model that its scene does not name is found', () => {
  const bytes = new TextEncoder().encode('model: a.glb')
  expect(straysAmong({ 'hut/scene.yaml': bytes, 'hut/a.glb': bytes, 'b.obj': bytes })).toEqual(['b.obj'])
})
