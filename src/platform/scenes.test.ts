import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import type { SceneSource } from '../api/options.js'
import { BUILT_IN } from '../world/behaviours/built-in/index.js'
import { loadScene as loadInNode } from './node/load-scene.js'
import { BUILT_IN_SCENES } from '../identity/definition.js'
import { loadScene as loadInBrowser } from './web/load-scene.js'

const bytesOf = (text: string): Uint8Array => new TextEncoder().encode(text)
const circle: Record<string, unknown> = {}
circle.objects = [circle]

test.each(BUILT_IN_SCENES)('%s is the same scene in a browser as in Node', async name => {
  expect(await loadInBrowser(name, BUILT_IN)).toEqual(await loadInNode(name, BUILT_IN))
})

test('a browser says that it opens no path', async () => {
  await expect(loadInBrowser('worlds/ocean.yaml', BUILT_IN)).rejects.toThrow(/opens no path.*ocean, snow/)
})

describe.each([
  ['Node', loadInNode],
  ['a browser', loadInBrowser]
])('in %s', (_, loadScene) => {
  const load = (source: SceneSource) => loadScene(source, BUILT_IN)

  test.each<SceneSource>([
    'objects:\r\n  - name: é\r\n',
    '\ufeffobjects: [{ name: é }]',
    '// A comment\n{"objects": [{"name": "é"}]}',
    '<X3D><Scene><Transform DEF="é"><Shape><Box/></Shape></Transform></Scene></X3D>',
    { land: undefined, objects: [{ name: 'é', children: [], props: {} }] },
    { 'scene.yaml': bytesOf('include: parts/a.yaml'), 'parts/a.yaml': bytesOf('objects: [{ name: é }]') }
  ])('a scene is given as %j', async source => {
    const { name, scene } = await load(source)
    expect([name, scene.objects[0].name]).toEqual(['scene', 'é'])
  })

  test("an object's values arrive unchanged", async () => {
    const props = { text: 'a,\u00a0b // 🙂\n```', numbers: [1e21, -1e-7], none: null, word: 'true' }
    expect((await load({ objects: [{ props }] })).scene.objects[0].props).toMatchObject(props)
  })

  test('files bring their models, and the main one gives its name', async () => {
    const sail = bytesOf('v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3')
    const { name, assets } = await load({
      'a/boat.yaml': bytesOf('objects: [{ model: sail.obj }]'),
      'a/sail.obj': sail
    })
    expect([name, assets?.length]).toEqual(['boat', 1])
  })

  test.each<[SceneSource, RegExp]>([
    ['objects:\n  - shape: cube', /^scene\.yaml:2:12: /],
    ['<X3D>\n<Scene></X3D>', /^scene\.x3d:2:\d+: /],
    [{ objects: [{}, { children: [{ shape: 'cube' }] }] }, /^scene\.objects\[1\]\.children\[0\]\.shape: /],
    [{ objects: [{ name: 'a' }, { name: 'a' }] }, /^scene\.objects\[1\]\S*: .*scene\.objects\[0\]/],
    [{ objcts: [] }, /^scene\.objcts: .*"objects"/],
    [{ objects: [{ position: [0, NaN, 0] }] }, /^scene\.objects\[0\]\.position\[1\]: .*not NaN/],
    [{ objects: [{ props: { 'a b': new Date() } }] }, /^scene\.objects\[0\]\.props\["a b"\]: .*plain object/],
    [circle, /^scene\.objects\[0\]: This contains itself/],
    [{ 'scene.yaml': 'objects: []' }, /paths and Uint8Arrays/],
    ['{draft}.yaml', /is unknown/]
  ])('mistake %# is placed', async (source, message) => {
    await expect(load(source)).rejects.toThrow(message)
  })

  test("a file's text is the same scene as its path", async () => {
    const path = 'worlds/playground.yaml'
    expect((await load(readFileSync(path, 'utf8'))).scene).toEqual((await loadInNode(path, BUILT_IN)).scene)
  })
})
