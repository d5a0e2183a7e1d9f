// X3D files as scenes, played by the real shared world on a simulated peer.
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { encode } from 'fast-png'
import { describe, expect, test } from 'vitest'
import { createSimulation } from '../sim/index.js'
import { heldFolder } from '../src/folder.js'
import { createIo } from '../src/models/gltf.js'
import { measure } from '../src/models/measure.js'
import { loadModelTools } from '../src/node/load-model-tools.js'
import type { Compiled } from '../src/scene/compiled.js'
import { loadScene } from '../src/scene/load.js'
import { mainFileOf } from '../src/scene/main-file.js'
import { lineOf, type SceneError } from '../src/scene/mistakes.js'
import { lacksSamples, SAMPLES } from '../src/testing/samples.js'
import { BUILT_IN } from '../src/world/behaviours/index.js'
import { checkedScene, type Vector3 } from '../src/world/index.js'
import { cross, dotOf, rotate } from '../src/world/maths.js'
import { compileX3d } from '../src/x3d/compile.js'
import { expectNear } from './objects/stage.js'
import { ROOT } from './processes.js'

const x3d = (body: string): string => `<X3D><Scene>\n${body}\n</Scene></X3D>`
const BOX = '<Shape><Box/></Shape>'
const route = (from: string, to: string): string => {
  const [[fromNode, fromField], [toNode, toField]] = [from.split('.'), to.split('.')]
  return `<ROUTE fromNode="${fromNode}" fromField="${fromField}" toNode="${toNode}" toField="${toField}"/>`
}
/** The interpolator `I`, played by the clock `T` into a field. */
const animating = (target: string, kind: string, values: string, clock = 'loop="true"'): string =>
  `<TimeSensor DEF="T" cycleInterval="4" ${clock}/><${kind} DEF="I" key="0 1" keyValue="${values}"/>` +
  route('T.fraction_changed', 'I.set_fraction') +
  route('I.value_changed', target)

type Files = Record<string, string | Uint8Array>
const folderOf = (files: Files) =>
  heldFolder(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, new Uint8Array(Buffer.from(text))])))
const compile = (main: Files[string], others: Files = {}, isFragment = false): Promise<Compiled> =>
  compileX3d(folderOf({ 'a.x3d': main, ...others }), 'a.x3d', loadModelTools, isFragment)

const mistakesIn = (text: string | Uint8Array, others = {}): Promise<string[]> =>
  compile(text, others).then(
    () => [],
    (error: SceneError) => error.mistakes.map(lineOf)
  )

function play({ scene }: Compiled) {
  const sim = createSimulation({ dht: false, objects: { scene: checkedScene(JSON.parse(JSON.stringify(scene))) } })
  const peer = sim.add([0, 0, 30], { via: 'found' })
  const stage = {
    peer,
    find: (name: string) => peer.world.find(peer.now, name)!,
    all: () => peer.world.look(peer.now),
    wait(seconds: number) {
      sim.runFor(1000 * seconds)
      expect(peer.failures).toEqual([])
      return stage
    },
    click(name: string) {
      peer.world.tell(peer.now, name, 'click')
      return stage.wait(0.01)
    },
    standAt(position: Vector3) {
      sim.teleport(peer, position)
      return stage
    }
  }
  return stage
}

const played = async (body: string) => play(await compile(x3d(body)))
const documentOf = ({ assets }: Compiled) => createIo().readBinary(assets![0].at(-1)!)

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

describe('routes', () => {
  test('position and orientation are played in the frame of a scaled, turned parent', async () => {
    const within = (body: string) => played(`<Transform rotation="0 0 1 1.5707963" scale="2 2 2">${body}</Transform>`)
    const slid = await within(
      `<Transform DEF="A" translation="9 9 9"/>${animating('A.set_translation', 'PositionInterpolator', '0 0 0 4 0 0')}`
    )
    expectNear(slid.wait(1).find('A').worldPosition, [0, 2, 0])
    expectNear(slid.wait(6).find('A').worldPosition, [0, 6, 0])
    const arm = `<Transform DEF="A" center="1 0 0"><Transform DEF="Tip" translation="3 0 0"/></Transform>`
    const swung = await within(arm + animating('A.rotation', 'OrientationInterpolator', '0 1 0 0 0 1 0 2'))
    expectNear(swung.wait(1).find('Tip').worldPosition, [0, 2 + 4 * Math.cos(0.5), -4 * Math.sin(0.5)])
  })

  test('colour goes round the wheel, and a scalar fades', async () => {
    const shape = '<Shape DEF="S"><Appearance><Material DEF="M"/></Appearance><Box/></Shape>'
    expect(
      (await played(shape + animating('M.diffuseColor', 'ColorInterpolator', '1 0 0 0 1 0'))).wait(2).find('S').props
        .color
    ).toBe('#ffff00')
    expect(
      (await played(shape + animating('M.transparency', 'ScalarInterpolator', '0 1'))).wait(1).find('S').props.opacity
    ).toBe(0.75)
  })

  test.each([
    ['C.point', 'CoordinateInterpolator', '0 0 0 1 0 0 0 1 0  0 0 0 3 0 0 0 3 0'],
    ['A.scale', 'PositionInterpolator', '1 1 1 3 3 3']
  ])('%s becomes a clip, which a phase plays', async (target, kind, values) => {
    const face = '<IndexedFaceSet coordIndex="0 1 2"><Coordinate DEF="C" point="0 0 0 1 0 0 0 1 0"/></IndexedFaceSet>'
    const compiled = await compile(
      x3d(`<Transform DEF="A"><Shape>${face}</Shape></Transform>${animating(target, kind, values)}`)
    )
    const [primitive] = (await documentOf(compiled)).getRoot().listMeshes()[0].listPrimitives()
    const tipOf = (holder: Pick<typeof primitive, 'getAttribute'>): number =>
      holder.getAttribute('POSITION')!.getElement(1, [])[0]
    expect(primitive.listTargets().map(target => tipOf(primitive) + tipOf(target))).toEqual([1, 3])
    expect(play(compiled).wait(3).all().at(-1)!.props.phase).toBe(0.75)
  })

  const door = (clock: string) =>
    `<Transform DEF="A"><TouchSensor DEF="K"/>${BOX}</Transform>${animating('A.translation', 'PositionInterpolator', '0 0 0 4 0 0', clock)}`
  const xOf = (stage: ReturnType<typeof play>): number => stage.find('A').position[0]

  test('a click starts a clock, which runs once and then starts the next', async () => {
    const next = `<PointLight DEF="L" on="false"/>${route('T.isActive', 'L.on')}`
    const stage = (await played(door('') + route('K.touchTime', 'T.startTime') + next)).wait(2)
    expect([xOf(stage), stage.find('L').props.on]).toEqual([0, false])
    expect(xOf(stage.click('A').wait(1).click('A').wait(1))).toBeCloseTo(2, 1)
    expect(stage.find('L').props.on).toBe(true)
    expect([xOf(stage.wait(5)), stage.find('L').props.on]).toEqual([4, false])
    expect(xOf(stage.click('A').wait(1))).toBeCloseTo(1, 1)
  })

  test('one click moves hundreds of parts', async () => {
    const parts = Array.from(
      { length: 300 },
      (_, at) => `<Transform DEF="P${at}"/>${route('I.value', `P${at}.translation`)}`
    )
    const stage = await played(door('') + route('K.touchTime', 'T.startTime') + parts.join(''))
    expect(stage.click('A').wait(1).find('P299').position[0]).toBeCloseTo(1, 1)
  })

  test.each([0.1, 1.05])('a wheel that turns in %d s keeps its pace', async seconds => {
    const turning = animating(
      'A.rotation',
      'OrientationInterpolator',
      [0, 1, 2, 3].map(third => `0 1 0 ${(third * 2 * Math.PI) / 3}`).join(' ')
    )
    const stage = await played(
      `<Transform DEF="A"/>${turning.replace('"0 1"', '"0 .33333 .66667 1"').replace('"4"', `"${seconds}"`)}`
    )
    for (let tick = 0; tick < 25; tick++) {
      const { spin } = stage.wait(0.1).peer.world.latestPose(stage.peer.now, 'A')
      expect((spin[1] * seconds) / (2 * Math.PI)).toBeCloseTo(1, 1)
    }
  })

  test('one time for both start and stop toggles', async () => {
    const stage = (
      await played(door('loop="true"') + route('K.touchTime', 'T.startTime') + route('K.touchTime', 'T.stopTime'))
    ).wait(1)
    expect(xOf(stage.click('A').wait(2))).toBeCloseTo(1, 1)
    expect(xOf(stage.click('A').wait(2))).toBeCloseTo(2, 1)
  })

  test("a ProximitySensor's box enables a clock while someone is in it", async () => {
    const sensor = `<ProximitySensor DEF="P" center="0 2 0" size="20 1 2"/>${route('P.isActive', 'T.enabled')}`
    const stage = await played(door('loop="true" enabled="false"') + sensor)
    expect(xOf(stage.standAt([0, 0, 3]).wait(2))).toBe(0)
    expect(xOf(stage.standAt([9, 0, 0]).wait(2))).toBeCloseTo(2, 0)
    expect(xOf(stage.standAt([12, 0, 0]).wait(3))).toBeCloseTo(2, 0)
  })

  test('an EspduTransform follows its entity, nose first', async () => {
    const stage = await played(
      '<Transform translation="5 5 5"><EspduTransform DEF="E" siteID="3" entityID="7" networkMode="networkReader" address="203.0.113.1"/></Transform>'
    )
    const { world } = stage.peer
    const id = world.spawn(stage.peer.now, { name: 'dis:3:1:7', position: [0, 2, 0], lasting: false })
    world.pin(stage.peer.now, id)
    world.move(stage.peer.now, id, { velocity: [0, 0, -3] })
    expectNear(stage.wait(2).find('E').worldPosition, [0, 2, -6])
    expectNear(rotate(stage.find('E').worldRotation, [1, 0, 0]), [0, 0, -1])
  })

  test('a curve with too many keys for an object is thinned, and says so', async () => {
    const keys = Array.from({ length: 2001 }, (_, at) => at / 2000)
    const long = animating(
      'A.translation',
      'PositionInterpolator',
      keys.map(key => `${Math.sin(6 * key)} 0 0`).join(' ')
    )
    const compiled = await compile(x3d(`<Transform DEF="A"/>${long.replace('key="0 1"', `key="${keys.join(' ')}"`)}`))
    expect(compiled.warnings).toEqual([expect.stringMatching(/2001 keys .* reduced/)])
    expect(xOf(play(compiled).wait(1))).toBeCloseTo(Math.sin(1.5), 2)
  })
})

describe('what is wrong or left out', () => {
  test('each is named with its line, and the rest loads', async () => {
    const { warnings, scene } =
      await compile(`<!DOCTYPE X3D [<!ENTITY secret SYSTEM "file:///etc/hostname">]><X3D><Scene>
      <Fog/>
      <Script DEF="S"><![CDATA[ecmascript: throw 1]]></Script>${route('S.out', 'G.translation')}
      <Inline url='"http://127.0.0.1:9/b.x3d"'/>
      <Shape><Appearance><ImageTexture url="https://127.0.0.1:9/t.png"/></Appearance><Box/></Shape>
      <TimeSensor DEF="T"/>${route('T.time', 'G.center')}
      <Transform DEF="G"><Shape DEF="Words"><Text string="&secret;"/></Shape></Transform></Scene></X3D>`)
    const expected = [
      /entities are not/,
      /"Fog" is not supported/,
      /Script never runs/,
      /never fetched/,
      /t\.png.*missing/,
      /ROUTE .*"time"/
    ]
    expect(warnings).toEqual(
      expected.map((pattern, line) => expect.stringMatching(`^a.x3d:${line + 1}:\\d+: warning: .*${pattern.source}`))
    )
    expect(scene.objects.find(({ name }) => name === 'Words')!.props).toEqual({ text: '&secret;' })
  })

  const doubling = Array.from(
    { length: 40 },
    (_, at) => `<Group DEF="g${at + 1}"><Group USE="g${at}"/><Group USE="g${at}"/></Group>`
  )
  test.each([
    ['', /:1:1: The file is empty/],
    ['#VRML V2.0 utf8', /Only X3D's XML encoding/],
    ['<html/>', /not X3D/],
    ['<X3D>\n<Scene>\n<Group></Scene>', /:3:\d+: This is not well-formed XML/],
    [gzipSync(x3d(BOX)).subarray(0, 30), /gzip, and damaged/],
    [x3d('<Transform translation="1 2"/>'), /:2:1: The Transform's translation needs 3 numbers, and has 2/],
    [x3d('<Transform scale="1 1 big"/>'), /holds "big"/],
    [x3d('<Group DEF="Lamp"/><Group USE="Lamb"/>'), /No node is named "Lamb". Did you mean "Lamp"/],
    [x3d('<Group DEF="A"><Group USE="A"/></Group>'), /used inside itself/],
    [x3d('<Inline url="a.x3d"/>'), /inline each other/],
    [
      x3d('<Shape><IndexedFaceSet coordIndex="0 1 5"><Coordinate point="0 0 0 1 0 0 0 1 0"/></IndexedFaceSet></Shape>'),
      /holds 5/
    ],
    [x3d(`<Transform DEF="A"/>${animating('A.translation', 'PositionInterpolator', '0 0 0')}`), /1 values for 2 keys/],
    [x3d(`<Transform translation="1e9 0 0">${BOX}</Transform>`), /does not fit in a world/],
    [x3d(`${'<Group>'.repeat(50_000)}${'</Group>'.repeat(50_000)}`), /nest at most 200/],
    [x3d(`<Group DEF="g0"/>${doubling.join('')}`), /each USE spelt out/]
  ])('mistake %#', async (text, expected) => {
    expect(await mistakesIn(text)).toEqual([expect.stringMatching(expected)])
  })

  test('other encodings, line ends and letter cases read the same', async () => {
    const clean = `<?xml version="1.0"?>\n${x3d('<Transform DEF="Türe" translation="1, 2, 3"/>')}`
    const others = [
      `\ufeff\n ${clean.replaceAll('\n', '\r\n')}`,
      Buffer.from(`\ufeff${clean}`, 'utf16le'),
      Buffer.from(clean, 'latin1'),
      clean.replace(/Transform DEF/, 'transform def')
    ]
    for (const text of others) expect((await compile(text)).scene).toEqual((await compile(clean)).scene)
  })
})

test('the example loads with no warning', async () => {
  expect((await loadScene(join(ROOT, 'examples/flock/flock.x3d'), BUILT_IN)).warnings).toEqual([])
})

describe.skipIf(lacksSamples)('sample scenes', () => {
  const sample = async (name: string) => {
    const loaded = await loadScene(join(SAMPLES, 'x3d', name), BUILT_IN)
    expect(loaded.warnings).toEqual([])
    return play(loaded)
  }

  test('routes', async () => {
    const stage = await sample('routes.x3d')
    expectNear(stage.wait(2.5).find('TG').worldPosition, [-1, 0, 0])
    expectNear(stage.wait(2.5).find('TG').worldPosition, [-1, 1, 0])
  })

  test('an extrusion that a touch animates', async () => {
    const stage = (await sample('AnimatedExtrusionSimple.x3d')).wait(1)
    const { id, parent, props } = stage.all().find(({ props }) => props.model)!
    expect(props.phase).toBe(0)
    expect(stage.click(parent!).wait(2).find(id).props.phase).toBeCloseTo(0.4, 1)
  })

  test('a reader of DIS', async () => {
    expect((await sample('HelloXj3D.x3d')).all()).toContainEqual(
      expect.objectContaining({ position: [-10, 0, 0], props: { follows: 'dis:0:1:0' } })
    )
  })
})
