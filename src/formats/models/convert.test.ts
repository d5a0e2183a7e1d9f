import { Document, getBounds, WebIO } from '@gltf-transform/core'
import { EXTMeshoptCompression } from '@gltf-transform/extensions'
import { encode as encodePng } from 'fast-png'
import fc from 'fast-check'
import { MeshoptEncoder } from 'meshoptimizer/encoder'
import { describe, expect, test, vi } from 'vitest'
import { importModel, VorldError, type Files, type Model } from '../../index.js'
import { refusal } from '../../testing/peers.js'
import { triangulate } from './polygon.js'

const text = (content: string) => new TextEncoder().encode(content)
const obj = (content: string, more: Files = {}) => importModel({ 'a.obj': text(content), ...more })
const opened = async ({ levels }: Model, level = -1) => (await new WebIO().readBinary(levels.at(level)!)).getRoot()
const picture = (side: number) =>
  encodePng({ width: side, height: side, channels: 1, data: new Uint8Array(side * side).fill(200) })

const SQUARE = 'v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n'
const PAINTED = `mtllib my paints.mtl\n${SQUARE}usemtl Wood\nf 1/1 2/2 3/3 4/4\n`

function grid(side: number): string {
  const lines = []
  for (let at = 0; at < (side + 1) ** 2; at++)
    lines.push(`v ${(at % (side + 1)) / side} ${Math.sin(at / 900) / 9} ${Math.floor(at / (side + 1)) / side}`)
  for (let at = 1; at < side * (side + 1); at++)
    if (at % (side + 1) > 0) lines.push(`f ${at} ${at + 1} ${at + side + 2} ${at + side + 1}`)
  return lines.join('\n')
}

function triangle(): Document {
  const document = new Document()
  const corners = new Float32Array([0, 0, 0, 2, 0, 0, 0, 1, 0])
  const positions = document.createAccessor().setType('VEC3').setArray(corners).setBuffer(document.createBuffer())
  const mesh = document.createMesh().addPrimitive(document.createPrimitive().setAttribute('POSITION', positions))
  document
    .createScene()
    .addChild(document.createNode().setMesh(mesh))
    .addChild(document.createNode().setMesh(mesh).setScale([2, 2, 2]))
  return document
}

async function gltf(change: (json: Record<string, unknown[]>) => void, more: Files = {}): Promise<Model> {
  const { json, resources } = await new WebIO().writeJSON(triangle())
  change(json as never)
  return importModel({ 'a.gltf': text(JSON.stringify(json)), ...resources, ...more })
}

describe('OBJ', () => {
  test('reads alike in any encoding, with any line ends, and with decimal commas or indices from the end', async () => {
    const plain = 'v 0 0 0\nv 1.5 0 0\nv 0 2 0\nf 1 2 3\n'
    const wide = Buffer.from(`\ufeff${plain}`, 'utf16le')
    const variants = [
      ...[
        `\ufeff${plain}`,
        plain.replaceAll('\n', '\r'),
        plain.toUpperCase().replaceAll(' ', '\t'),
        plain.replace('.', ',')
      ].map(text),
      text(plain.replace('1 2 3', '-3 \\\r\n -2 -1 # a face')),
      Buffer.from(`# caf\xe9\n${plain}`, 'latin1'),
      wide,
      wide.subarray(2),
      Buffer.from(wide).swap16()
    ]
    for (const bytes of variants)
      expect(await importModel({ 'A.OBJ': bytes })).toMatchObject({ triangles: 1, area: 1.5, size: [1.5, 2, 0.001] })
  })

  test('a concave face keeps its area and its side, in any plane and from any corner', () => {
    const ell = [
      [0, 0],
      [2, 0],
      [2, 1],
      [1, 1],
      [1, 2],
      [0, 2]
    ]
    for (let round = 0; round < 36; round++) {
      const [axis, sign] = [round % 3, round % 6 < 3 ? 1 : -1]
      const corners = ell.map((_, at) => ell[(at + Math.floor(round / 6)) % 6]).map(([u, v]) => [sign * u, v])
      const cut = triangulate(corners.flatMap(([u, v]) => [0, 1, 2].map(part => [5, u, v][(part + 3 - axis) % 3])))
      const areas = [0, 3, 6, 9].map(at => {
        const [a, b, c] = cut.slice(at, at + 3).map(corner => corners[corner])
        return (sign * ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]))) / 2
      })
      expect([Math.min(...areas) >= 0, areas.reduce((a, b) => a + b)]).toEqual([true, 3])
    }
  })

  test('finds a texture behind a Windows path, names a missing one, and shrinks a large one', async () => {
    const paints = {
      'My Paints.mtl': text('newmtl wood\nKd 0 0 0\nmap_Kd -s 1 1 1 C:\\Users\\me\\Maps\\Oak Bark.PNG\n')
    }
    const found = await obj(PAINTED, { ...paints, 'maps/oak bark.png': picture(2100), 'old/oak bark.png': picture(2) })
    const [material] = (await opened(found)).listMaterials()
    expect([material.getBaseColorTexture()?.getSize(), material.getBaseColorFactor()]).toEqual([
      [2048, 2048],
      [1, 1, 1, 1]
    ])
    expect(found.notes).toEqual(['Its textures are reduced to 2048 pixels a side.'])
    expect((await obj(PAINTED, paints)).notes).toEqual([expect.stringContaining('"Oak Bark.PNG" is missing')])
    expect((await obj(PAINTED, { ...paints, 'oak bark.png': text('BM') })).notes).toEqual([
      expect.stringContaining('PNG or JPEG')
    ])
    expect((await obj(PAINTED)).notes).toEqual([expect.stringContaining('"my paints.mtl" is missing')])
  })

  test('a tower in millimetres that stands on z comes out upright and in metres, unless one says otherwise', async () => {
    const tower = { 'a.obj': text('v -500 -250 0\nv 500 -250 0\nv 0 250 0\nv 0 0 3000\nf 1 2 3\nf 1 2 4\n') }
    const model = await importModel(tower)
    expect([model.size, model.notes.length]).toEqual([[1, 3, 0.5], 2])
    expect(getBounds((await opened(model)).listScenes()[0]).max[1]).toBeCloseTo(3000)
    expect(await importModel(tower, { up: 'y', unit: 'cm' })).toMatchObject({ size: [10, 5, 30], notes: [] })
  })

  test('one with too many triangles is reduced, and has a coarse level', async () => {
    const model = await obj(grid(230))
    const counts = await Promise.all(
      [0, 1].map(
        async level => (await opened(model, level)).listMeshes()[0].listPrimitives()[0].getIndices()!.getCount() / 3
      )
    )
    expect([model.triangles, model.notes]).toEqual([105_800, [expect.stringContaining('reduced')]])
    expect(counts).toEqual([
      expect.toSatisfy(count => count > 100 && count <= 1000),
      expect.toSatisfy(count => count > 50_000 && count <= 100_000)
    ])
  })

  test.each([
    ['', /empty/],
    ['<html>Not found</html>', /no faces/],
    ['v 0 0\n', /a\.obj:1: "v" needs 3/],
    ['v 0 0 nan\n', /"nan" is not a number/],
    [`${SQUARE}f 1 2 9`, /a\.obj:9: the corner "9"/]
  ])('refuses %j', (content, message) => expect(obj(content)).rejects.toEqual(refusal('bad-model', message)))
})

describe('glTF', () => {
  test('unpacks meshopt, and counts a mesh as often and as large as it is shown', async () => {
    const document = triangle()
    document.createExtension(EXTMeshoptCompression).setRequired(true)
    await MeshoptEncoder.ready
    const io = new WebIO()
      .registerExtensions([EXTMeshoptCompression])
      .registerDependencies({ 'meshopt.encoder': MeshoptEncoder })
    const model = await importModel({ 'a.glb': await io.writeBinary(document) })
    expect([model.triangles, model.area, (await opened(model)).listExtensionsUsed()]).toEqual([2, 5, []])
  })

  test('fetches no URL, and takes in no file but its own kinds', async () => {
    const fetching = vi.spyOn(globalThis, 'fetch').mockRejectedValue(new Error('fetched'))
    const uri = 'http://127.0.0.1:9/skin.png'
    const { notes, levels } = await gltf(json => Object.assign(json, { images: [{ uri }], textures: [{ source: 0 }] }))
    expect(notes).toEqual([expect.stringContaining('"skin.png" is missing')])
    expect(new TextDecoder().decode(levels[0])).not.toContain('uri')
    for (const uri of ['http://127.0.0.1:9/data.bin', 'keys.json']) {
      const model = gltf(json => Object.assign(json.buffers[0] as object, { uri }), { 'keys.json': new Uint8Array(64) })
      await expect(model).rejects.toEqual(refusal('bad-model', /data.*is missing/))
    }
    expect(fetching).not.toHaveBeenCalled()
    fetching.mockRestore()
  })

  test('refuses what it cannot show, or what claims to be huge', async () => {
    await expect(gltf(json => (json.extensionsRequired = ['ACME_voxels']))).rejects.toEqual(
      refusal('bad-model', /ACME_voxels/)
    )
    await expect(gltf(json => json.accessors.push({ count: 1e9 }))).rejects.toEqual(refusal('too-large', /values/))
    await expect(importModel({ 'a.fbx': text('') })).rejects.toEqual(refusal('bad-model', /not glTF, GLB, OBJ or 3DS/))
  })
})

test('a mangled file is read or refused in words', async () => {
  const chunk = (kind: number, ...parts: Uint8Array[]) => {
    const bytes = Buffer.concat([new Uint8Array(6), ...parts])
    bytes.writeUInt16LE(kind)
    bytes.writeUInt32LE(bytes.length, 2)
    return bytes
  }
  const raw = (array: Uint16Array | Float32Array) => new Uint8Array(array.buffer)
  const mesh = chunk(
    0x4100,
    chunk(0x4110, raw(Uint16Array.of(3)), raw(Float32Array.of(0, 0, 0, 1, 0, 0, 0, 0, 2))),
    chunk(0x4120, raw(Uint16Array.of(1, 0, 1, 2, 0)))
  )
  const files = {
    'a.3ds': chunk(0x4d4d, chunk(0x3d3d, chunk(0x4000, text('a\0'), mesh))),
    'a.glb': await new WebIO().writeBinary(triangle()),
    'a.obj': text(PAINTED)
  }
  expect((await importModel({ 'a.3ds': files['a.3ds'] })).size).toEqual([1, 2, 0.001])
  const changes = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.integer({ min: 48, max: 57 }))), {
    maxLength: 3
  })
  const property = fc.asyncProperty(
    fc.constantFrom(...Object.entries(files)),
    changes,
    fc.nat(40),
    async ([name, whole], bytes, cut) => {
      const mangled = Uint8Array.from(whole.subarray(0, cut % 4 ? undefined : -cut - 1))
      for (const [at, value] of bytes) mangled[at % mangled.length] = value
      await importModel({ [name]: mangled }).catch(error => expect(error).toBeInstanceOf(VorldError))
    }
  )
  await fc.assert(property, { seed: 1, numRuns: 600 })
})
