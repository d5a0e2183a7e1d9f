// What each format can say, and the note for what is not taken from it.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Document, WebIO, type GLTF, type Root } from '@gltf-transform/core'
import { EXTMeshoptCompression, KHRTextureTransform, type Transform } from '@gltf-transform/extensions'
import { decode, encode } from 'fast-png'
import { MeshoptEncoder } from 'meshoptimizer/encoder'
import { describe, expect, test } from 'vitest'
import { importModel, type Files, type Model } from '../src/index.js'
import { refusal } from '../src/testing/peers.js'

const FLAT = 0.001
const text = (content: string) => new TextEncoder().encode(content)
const fixture = (name: string) => readFileSync(join(import.meta.dirname, 'models', name))
const naming = (...words: string[]) => expect.toSatisfy((note: string) => words.every(word => note.includes(word)))
const png = (channels: number, ...values: number[]) =>
  encode({ width: values.length / channels, height: 1, channels, data: Uint8Array.from(values) })
const dataUri = (bytes: Uint8Array) => `data:application/octet-stream;base64,${Buffer.from(bytes).toString('base64')}`

async function opened({ levels }: Model, level = -1): Promise<Root> {
  return (await new WebIO().registerExtensions([KHRTextureTransform]).readBinary(levels.at(level)!)).getRoot()
}

async function layoutOf(model: Model): Promise<number[][] | undefined> {
  const info = (await opened(model)).listMaterials()[0].getBaseColorTextureInfo()
  const transform = info?.getExtension<Transform>(KHRTextureTransform.EXTENSION_NAME)
  return transform ? [transform.getScale(), transform.getOffset()] : undefined
}

test.each([
  ['instances.gltf', { triangles: 3, area: 1.5, size: [5, 1, FLAT] }],
  ['morph.gltf', { area: 1.5, size: [1, 3, FLAT] }],
  ['skin-pose.gltf', { area: 1, size: [1, 2, FLAT] }],
  ['copies.3ds', { triangles: 2, size: [4, 1, FLAT] }],
  ['metres.gltf', { size: [45, 8, 30] }],
  ['materials.gltf', { triangles: 65, area: 32.5 }],
  ['texture.gltf', { notes: [naming('"texture 1"', 'PNG or JPEG')] }]
])('%s, and the GLB that is made of it', async (name, figures) => {
  const model = await importModel({ [name]: fixture(name) })
  expect(model).toMatchObject({ notes: [], ...figures })
  const again = await importModel({ 'a.glb': model.levels.at(-1)! })
  expect(again).toMatchObject({ size: model.size, triangles: model.triangles, notes: [] })
})

describe('glTF', () => {
  type Json = Required<GLTF.IGLTF>

  function changed(name: string, change: (json: Json) => unknown): Promise<Model> {
    const json = JSON.parse(fixture(name).toString()) as Json
    change(json)
    return importModel({ [name]: text(JSON.stringify(json)) })
  }

  function addAccessor(json: Json, type: 'VEC3' | 'VEC4', values: number[]): number {
    const bytes = new Uint8Array(Float32Array.from(values).buffer)
    const buffer = json.buffers.push({ byteLength: bytes.length, uri: dataUri(bytes) }) - 1
    const bufferView = json.bufferViews.push({ buffer, byteLength: bytes.length }) - 1
    return json.accessors.push({ bufferView, componentType: 5126, type, count: values.length / Number(type[3]) }) - 1
  }

  const instanced = (json: Json, attributes: object) =>
    (json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes } })
  const withPng = (json: Json) => (json.textures[0].source = json.images.push({ uri: dataUri(png(1, 7)) }) - 1)

  test('instances are scaled and turned within their node, keep their morphs, and may outnumber the nodes', async () => {
    const turned = await changed('morph.gltf', json => {
      const ROTATION = addAccessor(json, 'VEC4', [0, 0, 0, 1, 0, 0, Math.SQRT1_2, Math.SQRT1_2])
      instanced(json, { ROTATION, SCALE: addAccessor(json, 'VEC3', [1, 1, 1, 2, 2, 2]) })
      json.nodes[0].scale = [10, 1, 1]
    })
    expect(turned).toMatchObject({ triangles: 2, area: expect.closeTo(75, 3), size: [70, 3, FLAT], notes: [] })
    const row = Array.from({ length: 10_000 }, (_, at) => [0, 0, at / 1000]).flat()
    const many = await changed('instances.gltf', json =>
      instanced(json, { TRANSLATION: addAccessor(json, 'VEC3', row) })
    )
    expect(many).toMatchObject({ triangles: 10_000, size: [1, 1, 9.999] })
    const endless = changed(
      'instances.gltf',
      json => (json.accessors[1] = { componentType: 5126, type: 'VEC3', count: 5e6 })
    )
    await expect(endless).rejects.toEqual(refusal('too-large', /triangles/))
  })

  test("a node's weights overrule its mesh's, and the coarse level has them too", async () => {
    const model = await changed('morph.gltf', json => {
      instanced(json, {
        TRANSLATION: addAccessor(
          json,
          'VEC3',
          Array.from({ length: 9000 }, (_, at) => (at % 3 === 2 ? at / 9000 : 0))
        )
      })
      json.nodes[0].weights = [0.5]
    })
    const heights = await Promise.all(model.levels.map(async level => (await importModel({ 'a.glb': level })).size[1]))
    expect(heights).toEqual([2, 2])
  })

  test('a model that no object could hold keeps its proportions', async () => {
    const model = await changed('metres.gltf', json => (json.nodes[0].scale = [1000, 1000, 1000]))
    expect([model.size, model.notes.at(-1)]).toEqual([[10_000, 1778, 6667], naming('is made 10000 m')])
  })

  test('65 colours move to the vertices, and 65 opacities are refused', async () => {
    const painted = (factor: (share: number) => number[]) =>
      changed('materials.gltf', json =>
        json.materials.forEach((one, at) => (one.pbrMetallicRoughness = { baseColorFactor: factor(at / 64) }))
      )
    const root = await opened(await painted(share => [share, 0.5, 0, 1]))
    expect(root.listMaterials().map(one => one.getBaseColorFactor())).toEqual([[1, 1, 1, 1]])
    expect(root.listMeshes().map(mesh => mesh.listPrimitives()[0].getAttribute('COLOR_0')!.getElement(2, []))).toEqual(
      Array.from({ length: 65 }, (_, at) => [at / 64, 0.5, 0])
    )
    await expect(painted(share => [1, 1, 1, share])).rejects.toEqual(refusal('too-large', /64 materials/))
  })

  test.each(['EXT_texture_webp', 'EXT_texture_avif', 'KHR_texture_basisu'])('%s yields to its fallback', async name => {
    const model = await changed('texture.gltf', json => {
      Object.assign(json, {
        extensionsUsed: [name],
        extensionsRequired: [],
        textures: [{ extensions: { [name]: { source: 0 } } }]
      })
      withPng(json)
    })
    const image = (await opened(model)).listMaterials()[0].getBaseColorTexture()!.getImage()!
    expect([[...decode(image).data], model.notes]).toEqual([[7], []])
  })

  test('a specular-glossiness texture keeps its transform, and glass is seen through', async () => {
    const model = await changed('texture.gltf', json => {
      withPng(json)
      const diffuseTexture = { index: 0, extensions: { KHR_texture_transform: { scale: [4, 2], offset: [0.5, 0] } } }
      json.materials[0] = {
        extensions: {
          KHR_materials_pbrSpecularGlossiness: { diffuseTexture },
          KHR_materials_transmission: { transmissionFactor: 1 }
        }
      }
    })
    const [material] = (await opened(model)).listMaterials()
    expect(await layoutOf(model)).toEqual([
      [4, 2],
      [0.5, 0]
    ])
    expect([material.getAlphaMode(), material.getAlpha(), model.notes]).toEqual([
      'BLEND',
      0.25,
      [naming('transmission')]
    ])
  })

  test('any key or extension that is not understood is named, wherever it stands', async () => {
    const { notes } = await changed('materials.gltf', json => {
      json.extensionsUsed = ['ACME_listed']
      json.materials[3].extensions = { ACME_fur: {} }
      json.meshes[0].primitives[0].attributes._HEAT = 0
      Object.assign(json.nodes[1], { wobble: 1, name: 'kept', extras: { kept: true } })
      json.nodes[2].extensions = { KHR_node_visibility: { visible: false } }
      json.scenes[0].nodes.pop()
    })
    expect(notes).toEqual([
      'These parts of materials.gltf are left out: "ACME_fur", "_HEAT", "wobble", "ACME_listed".',
      naming('hidden'),
      naming('outside its main scene')
    ])
  })

  test('a GLB is read as a VRM, and with either name of meshopt', async () => {
    const document: Document = await new WebIO().readJSON({
      json: JSON.parse(fixture('metres.gltf').toString()),
      resources: {}
    })
    document.createExtension(EXTMeshoptCompression).setRequired(true)
    await MeshoptEncoder.ready
    const io = new WebIO()
      .registerExtensions([EXTMeshoptCompression])
      .registerDependencies({ 'meshopt.encoder': MeshoptEncoder })
    const packed = Buffer.from(await io.writeBinary(document)).toString('latin1')
    const renamed = Buffer.from(packed.replaceAll('EXT_meshopt', 'KHR_meshopt'), 'latin1')
    expect(await importModel({ 'a.VRM': renamed, 'read me.txt': text('') })).toMatchObject({
      size: [45, 8, 30],
      notes: []
    })
  })
})

describe('OBJ', () => {
  const SQUARE = 'v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n'
  const FACE = 'f 1/1 2/2 3/3 4/4\n'
  const obj = (content: string, more: Files = {}) => importModel({ 'a.obj': text(content), ...more })
  const painted = (keys: string, more: Files = {}) =>
    obj(`mtllib a.mtl\n${SQUARE}usemtl m\n${FACE}`, {
      'a.mtl': text(`newmtl m\n${keys}`),
      'c.png': png(3, 9, 8, 7),
      ...more
    })

  test("a texture's scale and offset, and a material's own light, are kept", async () => {
    const model = await painted('Ke 1 0 0\nmap_Kd -s 4 2 1 -o 0.5 2.5e-1 c.png')
    expect(await layoutOf(model)).toEqual([
      [4, 2],
      [0.5, -1.25]
    ])
    expect([(await opened(model)).listMaterials()[0].getEmissiveFactor(), model.notes]).toEqual([[1, 0, 0], []])
  })

  test.each([
    ['map_Kd c.png\nmap_d m.png', png(1, 0, 255), 'MASK', [9, 8, 7, 0, 9, 8, 7, 255]],
    ['map_d m.png', png(1, 100), 'BLEND', [255, 255, 255, 100]],
    ['map_Kd m.png\nmap_d m.png', png(4, 1, 2, 3, 0), 'MASK', [1, 2, 3, 0]],
    ['map_Kd m.png\nmap_d m.png', png(3, 1, 2, 3), 'OPAQUE', [1, 2, 3]]
  ])('an opacity map becomes alpha: %j', async (keys, mask, mode, pixels) => {
    const model = await painted(keys, { 'm.png': mask })
    const [material] = (await opened(model)).listMaterials()
    const { data } = decode(material.getBaseColorTexture()!.getImage()!)
    expect([material.getAlphaMode(), [...data], model.notes]).toEqual([mode, pixels, []])
  })

  test('any statement, key or option that is not understood is named', async () => {
    expect((await obj(`${SQUARE}o a\ng b\ns off\n${FACE}l 1 2\nzap 3\nconstructor`)).notes).toEqual([
      'These parts of a.obj are left out: lines ("l"), "zap", "constructor".'
    ])
    expect((await painted('Pz 1\nKd spectral x.rfl\nmap_Kd -zoom 2 c.png')).notes).toEqual([
      'These parts of a.mtl are left out: "Pz", "Kd", "map_Kd -zoom".'
    ])
  })

  test('a material that an empty file lacks is noted', async () => {
    expect((await painted('', { 'a.mtl': text('') })).notes).toEqual([naming('in no material file')])
  })

  test.each(['nan', '-nan(ind)', '1.#QNAN', 'inf'])('%s spoils only what has it', async word => {
    const model = await obj(`${SQUARE}vt ${word} ${word}\nv 0 ${word} 0\n${FACE}f 1/5 2/5 3/5\nf 1 2 5`)
    expect(model).toMatchObject({
      triangles: 3,
      area: 1.5,
      notes: [naming('Texture coord'), naming('a.obj:10', 'left out')]
    })
  })

  test.each(['my red.mtl my blue.mtl', '"my red.mtl" "my blue.mtl"', 'x/my\\ red.mtl x/My Blue.MTL # both'])(
    'mtllib %s',
    async names => {
      const model = await obj(`mtllib ${names}\n${SQUARE}usemtl m\n${FACE}usemtl M\n${FACE}`, {
        'my red.mtl': text('newmtl m\nKd 1 0 0'),
        'my blue.mtl': text('newmtl M\nKd 0 0 1')
      })
      const colours = (await opened(model)).listMaterials().map(one => one.getBaseColorFactor().join())
      expect([colours, model.notes]).toEqual([['1,0,0,1', '0,0,1,1'], []])
    }
  )

  test('too many triangles are refused before a line is read', async () => {
    const faces = `f${' 1'.repeat(1002)}\n`.repeat(4001)
    await expect(obj(`v not a number\n${faces}`)).rejects.toEqual(refusal('too-large', /4,000,000 triangles/))
  })
})

describe('3DS', () => {
  const shorts = (...values: number[]) => new Uint8Array(Uint16Array.from(values).buffer)
  const floats = (...values: number[]) => new Uint8Array(Float32Array.from(values).buffer)
  function chunk(kind: number, ...parts: Uint8Array[]): Uint8Array {
    const body = Buffer.concat(parts)
    return Buffer.concat([shorts(kind, body.length + 6, 0), body])
  }
  const track = (kind: number, ...value: number[]) =>
    chunk(kind, shorts(0, 0, 0, 0, 0, 1, 0, 0, 0, 0), floats(...value))
  const node = (name: string, parent: number, ...parts: Uint8Array[]) =>
    chunk(0xb002, chunk(0xb010, text(`${name}\0`), shorts(0, 0, parent)), ...parts)
  /** A triangle from x = 10 to 12, 1 high, whose own axes start at its left corner. */
  const post = (...more: Uint8Array[]) =>
    chunk(
      0x4000,
      text('post\0'),
      chunk(
        0x4100,
        chunk(0x4110, shorts(3), floats(10, 0, 0, 12, 0, 0, 10, 0, 1)),
        chunk(0x4140, shorts(3), floats(0, 0, 1, 0, 0, 1)),
        chunk(0x4160, floats(1, 0, 0, 0, 1, 0, 0, 0, 1, 10, 0, 0)),
        chunk(0x4120, shorts(1, 0, 1, 2, 0), chunk(0x4130, text('m\0'), shorts(1, 0))),
        ...more
      )
    )
  const file = (editor: Uint8Array[], nodes: Uint8Array[] = []) =>
    importModel({ 'a.3ds': chunk(0x4d4d, chunk(0x3d3d, ...editor), chunk(0xb000, ...nodes)), 'c.png': png(1, 7) })

  test('a copy follows its pivot, its scale and the turn of its parent', async () => {
    const model = await file(
      [post()],
      [
        node('post', 0xffff, track(0xb020, 0, 0, 0)),
        node('$$$DUMMY', 0xffff, track(0xb021, Math.PI / 2, 0, 1, 0)),
        node('post', 1, chunk(0xb013, floats(-1, 0, 0)), track(0xb020, 3, 0, 0), track(0xb022, 2, 1, 1))
      ]
    )
    // The copy runs from 5 to 9 along its parent's x, which is up.
    expect(model).toMatchObject({ triangles: 2, area: expect.closeTo(3), size: [3, 9, FLAT], notes: [] })
  })

  test("a texture's scale is kept, and any chunk that is not understood is named", async () => {
    const map = chunk(
      0xa200,
      chunk(0xa300, text('C.PNG\0')),
      chunk(0xa354, floats(4)),
      chunk(0xa356, floats(2)),
      chunk(0xa35c, floats(30))
    )
    const model = await file([chunk(0xafff, chunk(0xa000, text('m\0')), map), post(chunk(0x4abc)), chunk(0x7777)])
    expect(await layoutOf(model)).toEqual([
      [4, 2],
      [0, -1]
    ])
    expect(model.notes).toEqual([
      `These parts of a.3ds are left out: a texture's angle ("0xa35c"), "0x4abc", "0x7777".`
    ])
  })
})
