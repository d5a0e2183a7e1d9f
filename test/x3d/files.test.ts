import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { loadScene } from '../../src/platform/node/load-scene.js'
import { lacksSamples, SAMPLES } from '../../src/testing/samples.js'
import { BUILT_IN } from '../../src/world/behaviours/built-in/index.js'
import { expectNear } from '../objects/stage.js'
import { ROOT } from '../processes.js'
import { x3d, BOX, route, animating, compile, mistakesIn, play } from './stage.js'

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

  test.each([
    ['<Group wobble="2"/>', /Group's "wobble"/],
    ['<Group>words</Group>', /Group's "loose text"/],
    ['<Anchor url="b.html"/>', /Anchor's "url"/],
    ['<Group><Box/></Group>', /Box in this Group/],
    ['<Shape><Box radius="3"/></Shape>', /Box's "radius"/],
    ['<Shape><Box/><Cone/></Shape>', /Cone in this Shape/],
    ['<Shape><LineSet/></Shape>', /"LineSet" is not supported/],
    ['<Viewpoint fieldOfView="0.2"/>', /Viewpoint's "fieldOfView"/],
    ['<Shape><Appearance><Material specularColor="1 1 1"/></Appearance><Box/></Shape>', /"specularColor"/],
    [
      '<Shape><Appearance><Material><PixelTexture containerField="normalTexture"/></Material></Appearance><Box/></Shape>',
      /PixelTexture in this Material's "normaltexture"/
    ],
    [
      '<Shape><TriangleSet><Coordinate point="0 0 0 1 0 0 0 1 0"/><ColorRGBA color="1 0 0 .5 1 0 0 1 1 0 0 1"/></TriangleSet></Shape>',
      /alpha/
    ],
    [
      `<Shape><Appearance><Material DEF="M" transparency="1"/></Appearance><Extrusion/></Shape>${animating('M.transparency', 'ScalarInterpolator', '1 0')}`,
      /Only a primitive's transparency/
    ],
    ['<MetadataSet><Fog DEF="F"/></MetadataSet><Fog USE="F"/>', /"Fog"/],
    [`<Inline DEF="In" url="gone.x3d" load="false"/><IMPORT inlineDEF="In" importedDEF="A"/>`, /IMPORT is left out/],
    ['<Fog/>'.repeat(500), /"Fog".* The same in 499 more places/]
  ])('whatever is not taken up gets a warning: %#', async (body, expected) => {
    expect((await compile(x3d(body))).warnings).toEqual([expect.stringMatching(expected)])
  })

  test('defaults that are spelt out, remarks, and what the file itself hides get none', async () => {
    const { warnings } = await compile(
      x3d(`<WorldInfo title="t"/><Viewpoint fieldOfView="0.7854" jump="true" centerOfRotation="0,0,0"/>
      <Transform bboxSize="-1 -1 -1" class="c"><MetadataString USE="gone"/><Shape>
        <Appearance><Material shininess=".2" specularColor="0 0 0"/></Appearance>
        <IndexedFaceSet convex="false" colorPerVertex="false" texCoordIndex="0 1 2" coordIndex="0 1 2"><Coordinate point="0 0 0 1 0 0 0 1 0"/></IndexedFaceSet>
      </Shape></Transform>
      <Switch><Fog/></Switch><Transform visible="false" scale="2 2 2"><Fog/></Transform><TimeSensor loop="true"/>`)
    )
    expect(warnings).toEqual([])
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
    [
      x3d('<Shape><TriangleSet><Coordinate point="0,0 0,0 0,0 1,5 0,0 0,0 0,0 1,5 0,0"/></TriangleSet></Shape>'),
      /decimal commas/
    ],
    [x3d('<Group USE="A"/><Group DEF="A"/>'), /used before its DEF/],
    ['<X3D><head><unit category="length" conversionFactor="0,01"/></head></X3D>', /conversionFactor must be a number/],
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

  test('commas and quotes read the same however they are set', async () => {
    const sceneWith = async (points: string, lines: string, justify: string) => {
      const face = `<Shape><TriangleSet><Coordinate point="${points}"/></TriangleSet></Shape>`
      return (
        await compile(x3d(`${face}<Shape><Text string=${lines}><FontStyle justify='${justify}'/></Text></Shape>`))
      ).scene
    }
    const clean = await sceneWith('0 0 0 1 0 0 0 1 0', `'"a" "b"'`, '"END" "MIDDLE"')
    for (const points of ['0 0 0,1 0 0,0 1 0', '0,0,0 1,0,0 0,1,0', '0, 0, 0, 1, 0, 0, 0, 1, 0,'])
      expect(await sceneWith(points, `"'a', 'b'"`, 'END MIDDLE')).toEqual(clean)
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
  const sample = async (name: string, ...warnings: RegExp[]) => {
    const loaded = await loadScene(join(SAMPLES, 'x3d', name), BUILT_IN)
    expect(loaded.warnings).toEqual(warnings.map(pattern => expect.stringMatching(pattern)))
    return play(loaded)
  }

  test('routes', async () => {
    const stage = await sample('routes.x3d')
    expectNear(stage.wait(2.5).find('TG').worldPosition, [-1, 0, 0])
    expectNear(stage.wait(2.5).find('TG').worldPosition, [-1, 1, 0])
  })

  test('an extrusion that a touch animates', async () => {
    const stage = (await sample('AnimatedExtrusionSimple.x3d', /FontStyle's "family"/, /Text's Appearance/)).wait(1)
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
