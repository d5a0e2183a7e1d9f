import { gzipSync } from 'node:zlib'
import { Document } from '@gltf-transform/core'
import { encode } from 'fast-png'
import { describe, expect, test } from 'vitest'
import { createIo } from '../../src/formats/models/gltf.js'
import { measure } from '../../src/formats/models/measure.js'
import { mainFileOf } from '../../src/formats/main-file.js'
import { type Vector3 } from '../../src/world/index.js'
import { chunks } from '../../src/model/lists.js'
import { add, cross, dotOf, rotate } from '../../src/model/maths.js'
import { expectNear } from '../objects/stage.js'
import { x3d, BOX, animating, folderOf, compile, play, played, documentOf } from './stage.js'

describe('nodes', () => {
  test('transforms nest, with centres, uneven scales and USE', async () => {
    const stage = await played(`
      <Transform translation="10 0 0" rotation="0 1 0 1.5707963" scale="2 3 4">
        <Transform DEF="Inner" translation="1 1 1"><Shape DEF="Crate"><Box size="1 1 1"/></Shape></Transform>
      </Transform>
      <Transform DEF="Hinged" center="1 0 0" rotation="0 0 1 3.1415927"><Transform USE="Inner"/></Transform>`)
    expectNear(stage.find('Inner').worldPosition, [14, 3, -2])
    expectNear(stage.find('Crate').worldSize, [2, 3, 4])
    expectNear(rotate(stage.find('Crate').worldRotation, [1, 0, 0]), [0, 0, -1])
    expectNear(stage.find('Hinged').worldPosition, [2, 0, 0])
    expectNear(stage.find('Crate (2)').worldPosition, [1, -1, 1])
  })

  test('materials, text, lights and viewpoints become properties', async () => {
    const stage = await played(`
      <Shape DEF="Ball"><Appearance><Material diffuseColor="0 0 1" transparency=".25"/></Appearance><Sphere radius="2"/></Shape>
      <Shape DEF="Words"><Text string='"a \\"b\\"" "&lt;c&gt;"'/></Shape>
      <SpotLight DEF="Spot" color="1 0 0" location="0 5 0" direction="0 -1 0" radius="9"/>
      <Viewpoint description="Gate" position="1 2 3" orientation="0 1 0 1.5707963"/>
      <Switch whichChoice="1"><Group DEF="No"/><Group DEF="Yes"/></Switch>`)
    expect(stage.find('Ball')).toMatchObject({
      shape: 'sphere',
      size: [4, 4, 4],
      props: { color: '#0000ff', opacity: 0.75 }
    })
    expect(stage.find('Words').props.text).toBe('a "b"\n<c>')
    expect(stage.find('Spot').props).toMatchObject({ light: 'spot', color: '#ff0000', range: 9, angle: 45 })
    expectNear(rotate(stage.find('Spot').rotation, [0, 0, -1]), [0, -1, 0])
    expect(stage.find('places').props).toEqual({ Gate: [1, 2, 3] })
    expectNear(rotate(stage.find('arrival').rotation, [0, 0, -1]), [-1, 0, 0])
    expect([stage.find('No'), stage.find('Yes').name]).toEqual([undefined, 'Yes'])
  })

  const TEXTURED = '<Appearance><PixelTexture image="1 1 3 0xff0000"/></Appearance>'
  const RING = Array.from({ length: 65 }, (_, at) => [
    5 * Math.cos(((at % 64) * Math.PI) / 32),
    0,
    5 * Math.sin(((at % 64) * Math.PI) / 32)
  ]).join(' ')
  const CORNER = '<Coordinate point="0 0 0 1 0 0 0 1 0 0 0 1"/>'
  test.each([
    [`${TEXTURED}<Box size="1 2 3"/>`, 22, 6],
    [`${TEXTURED}<Sphere/>`, 4 * Math.PI, (4 * Math.PI) / 3],
    [`${TEXTURED}<Cylinder/>`, 6 * Math.PI, 2 * Math.PI],
    [`${TEXTURED}<Cone/>`, Math.PI * (1 + Math.sqrt(5)), (2 * Math.PI) / 3],
    ['<Extrusion spine="0 0 0 0 0 3" scale="1 1 1 1"/>', 32, 12],
    [`<Extrusion spine="${RING}" beginCap="false" endCap="false"/>`, 80 * Math.PI, 40 * Math.PI],
    [`<IndexedFaceSet coordIndex="0 2 1 -1 0 1 3 -1 0 3 2 -1 1 2 3">${CORNER}</IndexedFaceSet>`, 2.366, 1 / 6],
    [
      `<IndexedTriangleSet ccw="false" normalPerVertex="false" index="0 1 2 0 3 1 0 2 3 1 3 2">${CORNER}</IndexedTriangleSet>`,
      2.366,
      1 / 6
    ],
    [
      '<IndexedFaceSet coordIndex="0 1 2 3 4"><Coordinate point="0 0 3 2 0 3 2 2 3 1 1 3 0 2 3"/></IndexedFaceSet>',
      3,
      3
    ],
    ['<ElevationGrid xDimension="3" zDimension="2" height="3 3 3 3 3 3"/>', 2, 2]
  ])('geometry %# has its area, and faces outward even in a mirror', async (geometry, area, volume) => {
    for (const scale of ['1 1 1', '-1 1 1']) {
      const document = await documentOf(
        await compile(x3d(`<Transform scale="${scale}"><Shape>${geometry}</Shape></Transform>`))
      )
      const [primitive] = document.getRoot().listMeshes()[0].listPrimitives()
      const indices = Array.from(primitive.getIndices()!.getArray()!)
      const at = (name: string, corner: number) =>
        primitive.getAttribute(name)!.getElement(indices[corner], []) as Vector3
      let [enclosed, outward] = [0, 0]
      for (let corner = 0; corner < indices.length; corner += 3) {
        const [a, b, c] = [0, 1, 2].map(step => at('POSITION', corner + step))
        enclosed += dotOf(a, cross(b, c)) / 6
        outward +=
          [cross(a, b), cross(b, c), cross(c, a)].reduce((sum, part) => sum + dotOf(part, at('NORMAL', corner)), 0) / 2
      }
      expect(measure(document).area / area).toBeCloseTo(1, 1)
      expect(enclosed / volume).toBeCloseTo(1, 1)
      expect(outward / area).toBeGreaterThan(0.9)
    }
  })

  const RED = 'diffuseColor="1 0 0"'
  test.each([
    ['true', `<Material ${RED}/>`, ['front 1,0,0']],
    ['false', `<Material ${RED}/>`, ['both 1,0,0']],
    ['true', `<TwoSidedMaterial ${RED} separateBackColor="true" backDiffuseColor="0 0 1"/>`, ['front 1,0,0']],
    ['false', `<TwoSidedMaterial ${RED} backDiffuseColor="0 0 1"/>`, ['both 1,0,0']],
    [
      'false',
      `<TwoSidedMaterial ${RED} separateBackColor="true" backDiffuseColor="0 0 1"/>`,
      ['front 1,0,0', 'back 0,0,1']
    ],
    ['false', '<TwoSidedMaterial transparency="1" separateBackColor="true" backDiffuseColor="0 0 1"/>', ['back 0,0,1']],
    [
      'false',
      `<Material containerField="backMaterial" diffuseColor="0 0 1"/><Material ${RED}/>`,
      ['front 1,0,0', 'back 0,0,1']
    ]
  ])('with solid=%s and %s, each side has its colour', async (solid, materials, expected) => {
    const face = `<TriangleSet solid="${solid}"><Coordinate point="0 0 0 1 0 0 0 1 0"/></TriangleSet>`
    const compiled = await compile(x3d(`<Shape><Appearance>${materials}</Appearance>${face}</Shape>`))
    const [primitive] = (await documentOf(compiled)).getRoot().listMeshes()[0].listPrimitives()
    const sides = chunks(Array.from(primitive.getIndices()!.getArray()!), 3).map(corners => {
      const at = (name: string) =>
        corners.map(corner => primitive.getAttribute(name)!.getElement(corner, []) as Vector3)
      const [a, b, c] = at('POSITION')
      const facing = cross(add(b, a, -1), add(c, a, -1))[2]
      expect(at('NORMAL')[0][2]).toBeCloseTo(facing)
      return `${primitive.getMaterial()!.getDoubleSided() ? 'both' : facing > 0 ? 'front' : 'back'} ${at('COLOR_0')[0].join()}`
    })
    expect([sides, compiled.warnings]).toEqual([expected, []])
  })

  test('a sphere that is not solid is seen from inside', async () => {
    const document = await documentOf(await compile(x3d('<Shape><Sphere radius="50" solid="false"/></Shape>')))
    expect(document.getRoot().listMaterials()[0].getDoubleSided()).toBe(true)
  })

  test.each([
    ['3.3', '3 0xffffff', undefined],
    ['3.3', '1 0xff', [1, 0, 0]],
    ['4.0', '3 0xffffff', [1, 0, 0]]
  ])('in X3D %s the colour of a shape with the texture %s is %j', async (version, pixel, colour) => {
    const shape = `<Shape><Appearance><Material ${RED}/><PixelTexture image="1 1 ${pixel}"/></Appearance><Box/></Shape>`
    const document = await documentOf(await compile(`<X3D version="${version}"><Scene>${shape}</Scene></X3D>`))
    const [primitive] = document.getRoot().listMeshes()[0].listPrimitives()
    expect(primitive.getAttribute('COLOR_0')?.getElement(0, [])).toEqual(colour)
  })

  test('a Switch counts every child, even one that shows nothing, but not its metadata', async () => {
    const stage = await played(
      '<Switch whichChoice="2"><MetadataString/><WorldInfo/><ProtoInstance name="Gone"/><Group DEF="Yes"/><Group/></Switch>'
    )
    expect(stage.find('Yes')).toBeDefined()
  })

  test.each([
    ['1 1 1', [10, 1, -150], [100, 2, 0]],
    ['.5 .5 .5', [10, 0.5, -75], [50, 1, 0]],
    ['-1 3 1', [10, 3, 150], [100, 6, 0]]
  ])('an Inline of glTF keeps its origin and its metres, with the scale %s', async (scale, centre, size) => {
    const positions = [100, 0, 0, 200, 0, 0, 200, 2, 0]
    const document = new Document()
    const accessor = document
      .createAccessor('', document.createBuffer())
      .setType('VEC3')
      .setArray(Float32Array.from(positions))
    const mesh = document.createMesh().addPrimitive(document.createPrimitive().setAttribute('POSITION', accessor))
    document.createScene().addChild(document.createNode().setMesh(mesh))
    const compiled = await compile(
      x3d(
        `<Transform translation="10 0 0" rotation="0 1 0 1.5707963" scale="${scale}"><Inline url='"gone.glb" "m/a.GLB"'/></Transform>`
      ),
      { 'm/a.GLB': await createIo().writeBinary(document) }
    )
    const [shown] = compiled.scene.objects
    expectNear(shown.position!, centre as Vector3)
    expect(shown.size).toEqual(size.map(side => expect.closeTo(side, 1)))
    const { low, high } = measure(await documentOf(compiled))
    expect((high[0] - low[0]) / (high[1] - low[1])).toBeCloseTo(size[0] / size[1], 2)
    expect(compiled.warnings).toEqual([])
  })

  test('an Inline of a damaged glTF file says so', async () => {
    const { warnings } = await compile(x3d('<Inline url="b.gltf"/>'), { 'b.gltf': '{' })
    expect(warnings).toEqual([expect.stringMatching(/:2:1: .*Inline is left out\. b\.gltf/)])
  })

  test('many still meshes make one model, where they stood', async () => {
    const shape = (x: number): string =>
      `<Transform translation="${x} 0 0"><Shape><Appearance><Material diffuseColor="${x / 300} 0 0"/></Appearance><Extrusion/></Shape></Transform>`
    const compiled = await compile(x3d(Array.from({ length: 300 }, (_, x) => shape(x)).join('')))
    expect(compiled.scene.objects).toMatchObject([
      { position: [149.5, 0.5, 0], size: [301, 1, 2].map(side => expect.closeTo(side)) }
    ])
    expect((await documentOf(compiled)).getRoot().listMaterials()).toHaveLength(1)
  })

  test('what exporters write is shown once, and as they meant it', async () => {
    const joint = `<HAnimJoint DEF="hip" containerField="skeleton">${BOX}</HAnimJoint><HAnimJoint USE="hip" containerField="joints"/>`
    const { scene, warnings } = await compile(
      x3d(`<HAnimHumanoid>${joint}</HAnimHumanoid><CADLayer visible="false true">${BOX}${BOX}</CADLayer><Group render="false">${BOX}</Group>
        <Shape><Box size="20000 1 1"/></Shape><Viewpoint/><Viewpoint/>
        <Transform DEF="A">${BOX}</Transform>${animating('A.scale', 'PositionInterpolator', '2 2 2 2 2 2')}
        ${[0, 12_000].map(x => `<Transform translation="${x} 0 0"><Shape><Extrusion/></Shape></Transform>`).join('')}`)
    )
    expect(scene.objects.filter(({ shape }) => shape === 'box').map(({ size }) => size![0])).toEqual([2, 2, 4])
    expect(scene.objects.filter(({ props }) => props?.model)).toHaveLength(2)
    expect(Object.keys(scene.objects.find(({ name }) => name === 'places')!.props!)).toEqual([
      'Viewpoint',
      'Viewpoint (2)'
    ])
    expect(warnings).toEqual([expect.stringMatching(/:3:.*over 10000 m/)])
  })

  test('the first texture that can be shown is taken, with its holes and edges', async () => {
    const png = Buffer.concat([encode({ width: 1, height: 1, data: Uint8Array.of(0, 0, 0, 0) }), Buffer.alloc(4 << 20)])
    const texture = `<ImageTexture repeatS="false" url='"a.gif" "data:image/png;base64,${png.toString('base64')}"'/>`
    const compiled = await compile(x3d(`<Shape><Appearance>${texture}</Appearance><Box/></Shape>`), {
      'a.gif': 'GIF89a'
    })
    const [material] = (await documentOf(compiled)).getRoot().listMaterials()
    expect([material.getAlphaMode(), material.getBaseColorTextureInfo()!.getWrapS(), compiled.warnings]).toEqual([
      'MASK',
      33071,
      []
    ])
  })

  test('of dropped files, the one that inlines the others is the scene', async () => {
    const part = '<X3D><head><meta name="title" content="RaceCar.x3d"/></head></X3D>'
    const files = {
      'RaceCar.x3d': part,
      'my part.x3d': part,
      'Car.x3dz': gzipSync(x3d(`<Inline url='"RaceCar.x3d" "a/my%20part.x3d"'/>`))
    }
    expect(await mainFileOf(folderOf(files))).toBe('Car.x3dz')
  })

  test('an Inline is read from beside its file, in its own unit; a fragment stands on the ground', async () => {
    const part =
      '<X3D><head><unit category="length" conversionFactor="0.01"/></head><Scene><Transform DEF="In" translation="0 -300 0"><Shape><Box size="200 200 200"/></Shape></Transform></Scene></X3D>'
    const files = { 'my parts/b.x3d': x3d(`<Inline url='"c.x3dz"'/>`), 'my parts/c.x3dz': gzipSync(part) }
    const main = x3d(`<Transform translation="5 0 0"><Inline url='"gone.x3d" "my%20parts\\b.x3d"'/></Transform>`)
    expectNear(play(await compile(main, files)).find('In').worldPosition, [5, -3, 0])
    expectNear(play(await compile(main, files, true)).find('In').worldPosition, [0, 1, 0])
  })
})
