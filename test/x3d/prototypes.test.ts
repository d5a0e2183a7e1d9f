import { describe, expect, test } from 'vitest'
import { expectNear } from '../objects/stage.js'
import { x3d, BOX, route, animating, compile, mistakesIn, play } from './stage.js'

const field = (name: string, type: string, value?: string, access = 'inputOutput'): string =>
  `<field name="${name}" type="${type}" accessType="${access}"${value === undefined ? '' : ` value="${value}"`}/>`
const proto = (name: string, fields: string, body: string): string =>
  `<ProtoDeclare name="${name}"><ProtoInterface>${fields}</ProtoInterface><ProtoBody>${body}</ProtoBody></ProtoDeclare>`
const is = (pairs: Record<string, string>): string =>
  `<IS>${Object.entries(pairs)
    .map(([inner, outer]) => `<connect nodeField="${inner}" protoField="${outer}"/>`)
    .join('')}</IS>`
/** A value that begins with `<` is nodes. */
const instance = (name: string, def = '', values: Record<string, string> = {}, more = ''): string =>
  `<ProtoInstance name="${name}" DEF="${def}">${more}${Object.entries(values)
    .map(([key, value]) =>
      value.startsWith('<')
        ? `<fieldValue name="${key}">${value}</fieldValue>`
        : `<fieldValue name="${key}" value="${value}"/>`
    )
    .join('')}</ProtoInstance>`
const extern = (name: string, url: string): string => `<ExternProtoDeclare name="${name}" url='${url}'/>`

const CRATE = proto(
  'Crate',
  field('at', 'SFVec3f', '1 2 3') + field('size', 'SFVec3f', '1 1 1', 'initializeOnly'),
  `<Transform>${is({ translation: 'at' })}<Shape DEF="Body"><Box>${is({ size: 'size' })}</Box></Shape></Transform>`
)

async function played(body: string, others = {}) {
  const compiled = await compile(x3d(body), others)
  expect(compiled.warnings).toEqual([])
  return play(compiled)
}

describe('values', () => {
  test('each instance has its own, or else the defaults', async () => {
    const stage = await played(
      `${CRATE}${instance('Crate', 'A')}${instance('Crate', 'B', { at: '5 0 0', size: '3 2 1' })}
      <Transform translation="0 9 0"><ProtoInstance USE="B"/></Transform><Crate DEF="C" at="7 0 0"/>`
    )
    expect(['A', 'B', 'B (2)', 'C'].map(name => stage.find(name).worldPosition)).toEqual([
      [1, 2, 3],
      [5, 0, 0],
      [5, 9, 0],
      [7, 0, 0]
    ])
    expect(stage.find('Body (2)').size).toEqual([3, 2, 1])
  })

  test('an instance is whatever its first node is, and the rest of its body is not shown', async () => {
    const stage = await played(
      proto('Paint', field('hue', 'SFColor'), `<Material>${is({ diffuseColor: 'hue' })}</Material>${BOX}`) +
        proto('Ball', '', '<Sphere/>') +
        `<Shape DEF="S"><Appearance>${instance('Paint')}</Appearance>${instance('Ball')}</Shape>`
    )
    expect(stage.all()).toMatchObject([{ shape: 'sphere', props: { color: '#000000' } }])
  })

  test('nodes are passed in, through nested instances too', async () => {
    const nodes = '<field name="kids" type="MFNode" accessType="inputOutput"><Group DEF="Usual"/></field>'
    const lift = proto('Lift', nodes, `<Transform translation="0 1 0">${is({ children: 'kids' })}</Transform>`)
    const twice = proto(
      'Twice',
      field('load', 'MFNode'),
      instance('Lift', '', { kids: instance('Lift', '', {}, is({ kids: 'load' })) })
    )
    const stage = await played(
      lift + twice + instance('Twice', '', { load: '<Group DEF="Given"/>' }) + instance('Lift')
    )
    expect(
      stage
        .all()
        .map(({ name, worldPosition }) => `${name} ${worldPosition[1]}`)
        .sort()
    ).toEqual(['Given 2', 'Usual 1'])
  })

  test("a body's names and prototypes are its own", async () => {
    const outer = proto('Outer', '', proto('Crate', '', '<Group DEF="Inner"/>') + instance('Crate'))
    const stage = await played(CRATE + outer + instance('Outer') + instance('Crate', 'A'))
    expect([stage.find('Inner').name, stage.find('A').position]).toEqual(['Inner', [1, 2, 3]])
    expect(await mistakesIn(x3d(`${CRATE}${instance('Crate')}<Shape USE="Body"/>`))).toEqual([
      expect.stringMatching(/No node is named "Body"/)
    ])
  })
})

describe('as other programs write them', () => {
  const kids = (nodes: string): string => `<field name="kids" type="MFNode">${nodes}</field>`
  const shifted = `<Transform translation="4 0 0">${is({ children: 'kids' })}</Transform>`
  test.each(
    Object.entries({
      'without a ProtoInterface or a ProtoBody':
        CRATE.replace(/<\/?Proto(Interface|Body)>/g, '') + instance('Crate', 'A', { at: '4 0 0' }),
      'a value as text': CRATE + instance('Crate', 'A', {}, '<fieldValue name="at">4 0 0</fieldValue>'),
      "a field under its event's name":
        CRATE.replace('"translation"', '"set_translation"') + instance('Crate', 'A', { at: '4 0 0' }),
      'no value': CRATE.replace('1 2 3', '4 0 0') + instance('Crate', 'A', {}, '<fieldValue name="at"/>'),
      'no nodes':
        proto('P', field('kids', 'SFNode', 'NULL'), shifted) + instance('P') + instance('P', 'A', { kids: '<NULL/>' }),
      'a default from the scene around it':
        '<Switch><Group DEF="A"/></Switch>' + proto('P', kids('<Group USE="A"/>'), shifted) + instance('P'),
      'in a group of a library': extern('P', 'lib.x3d#Crate') + instance('P', 'A', { at: '4 0 0' }),
      'an escaped name': extern('P', 'lib.x3d#W%C3%BCrfel') + instance('P', 'A', { at: '4 0 0' }),
      'a node of the standard, declared for browsers that lack it':
        extern('CADPart', 'https://127.0.0.1:9/cad.x3d#CADPart') +
        instance('CADPart', '', { translation: '4 0 0', children: '<Group DEF="A"/>' })
    })
  )('%s', async (_, body) => {
    const stage = await played(body, { 'lib.x3d': x3d(`<Group>${CRATE}</Group>${CRATE.replace('Crate', 'Würfel')}`) })
    expect(stage.find('A').worldPosition).toEqual([4, 0, 0])
  })
})

describe('events', () => {
  test('an output reaches the scene through a field that goes both ways', async () => {
    const clock = `<TimeSensor loop="true" cycleInterval="4">${is({ fraction_changed: 'share' })}</TimeSensor>`
    const path = `<PositionInterpolator key="0 1" keyValue="0 0 0 4 0 0">${is({ set_fraction: 'share', value_changed: 'at' })}</PositionInterpolator>`
    const stage = await played(
      proto('Path', field('share', 'SFFloat') + field('at', 'SFVec3f'), path + clock) +
        `${instance('Path', 'P')}<Transform DEF="A"/>${route('P.at', 'A.translation')}`
    )
    expect(stage.wait(3).find('A').position).toEqual([3, 0, 0])
  })

  test('a route leads into one instance, and out of it again', async () => {
    const stage = await played(
      `${CRATE}${instance('Crate', 'A')}${instance('Crate', 'B')}<Transform DEF="After"/>` +
        animating('A.set_at', 'PositionInterpolator', '0 0 0 4 0 0') +
        route('A.at_changed', 'After.translation')
    )
    expect(['A', 'B', 'After'].map(name => stage.wait(0).find(name).position[0])).toEqual([0, 1, 0])
    stage.wait(2)
    expect(['A', 'B', 'After'].map(name => stage.find(name).position[0])).toEqual([2, 1, 2])
  })

  test('each instance runs its own clock, which a sensor in another starts', async () => {
    const door = proto(
      'Door',
      field('open', 'SFTime', undefined, 'inputOnly') + field('seconds', 'SFTime', '4'),
      `<Transform DEF="Leaf"/><TimeSensor DEF="T">${is({ set_startTime: 'open', cycleInterval: 'seconds' })}</TimeSensor>
      <PositionInterpolator DEF="I" key="0 1" keyValue="0 0 0 4 0 0"/>
      ${route('T.fraction_changed', 'I.set_fraction')}${route('I.value_changed', 'Leaf.translation')}`
    )
    const knob = proto(
      'Knob',
      field('pushed', 'SFTime', undefined, 'outputOnly'),
      `<Group>${BOX}<TouchSensor>${is({ touchTime: 'pushed' })}</TouchSensor></Group>`
    )
    const stage = await played(
      `${door}${knob}${instance('Door', 'A', { seconds: '2' })}${instance('Door', 'B')}${instance('Knob', 'K')}${route('K.pushed', 'A.open')}`
    )
    stage.wait(1).click('K').wait(1)
    expect(['A', 'B'].map(name => stage.find(name).position[0])).toEqual([expect.closeTo(2, 1), 0])
  })
})

describe('external prototypes', () => {
  test('are found by name or as the first, from the file that declares them, whose scene is not shown', async () => {
    const files = {
      'lib/all.x3d': x3d(extern('Box', '"parts/crate.x3d"') + proto('First', '', '<Inline url="parts/in.x3d"/>') + BOX),
      'lib/parts/crate.x3d': x3d(CRATE),
      'lib/parts/in.x3d': x3d('<Group DEF="In"/>')
    }
    const stage = await played(
      extern('Mine', '"https://127.0.0.1:9/all.x3d#Box" "lib/all.wrl#Box" "lib/all.x3d#Box"') +
        extern('Other', 'lib/all.x3d') +
        extern('Unused', 'gone.x3d') +
        instance('Mine', 'A', { size: '2 2 2' }) +
        instance('Other'),
      files
    )
    expect(
      stage
        .all()
        .map(({ name }) => name)
        .sort()
    ).toEqual(['A', 'Body', 'In'])
    expect(stage.find('Body')).toMatchObject({ worldPosition: [1, 2, 3], size: [2, 2, 2] })
  })

  test("have their file's unit, and a path that they are given counts from where it is written", async () => {
    const body = `<Transform translation="300 0 0"><Inline>${is({ url: 'file' })}</Inline></Transform>`
    const library = `<X3D><head><unit category="length" conversionFactor=".01"/></head><Scene>${proto('P', field('file', 'MFString'), body)}</Scene></X3D>`
    const compiled = await compile(x3d(extern('P', 'lib/p.x3d') + instance('P', '', { file: 'my/in.x3d' })), {
      'lib/p.x3d': library,
      'my/in.x3d': x3d('<Transform DEF="In" translation="1 0 0"/>')
    })
    expectNear(play(compiled).find('In').worldPosition, [4, 0, 0])
  })
})

describe('what is wrong or left out', () => {
  test.each([
    [extern('P', 'http://127.0.0.1:9/p.x3d') + instance('P'), /"P" is left out.*never fetched/],
    [extern('P', 'gone.x3d') + instance('P'), /"gone.x3d" does not exist/],
    [extern('P', 'a.x3d#Q') + instance('P'), /declares no prototype "Q"/],
    [extern('P', '#P') + instance('P'), /only refer to each other/],
    [`${CRATE}\n${CRATE}${instance('Crate')}`, /:3:\d+: warning: The prototype "Crate" is declared again/],
    [CRATE + instance('Crat'), /Did you mean "Crate"/],
    [CRATE + instance('Crate', '', { weight: '2' }), /no field "weight"/],
    [proto('P', '', '<Group/><Script/>') + instance('P'), /Script never runs/],
    [proto('P', field('far', 'SFBool', 'true'), `<Group>${is({ wobble: 'far' })}</Group>`) + instance('P'), /"wobble"/]
  ])('warning %#', async (body, expected) => {
    expect((await compile(x3d(body))).warnings).toEqual([expect.stringMatching(expected)])
  })

  test('a prototype that a library declares twice gets a warning, and one that a body hides gets none', async () => {
    const library = { 'parts.x3d': x3d(CRATE + CRATE) }
    const { warnings } = await compile(x3d(extern('Crate', 'parts.x3d') + instance('Crate')), library)
    expect(warnings).toEqual([expect.stringMatching(/^parts.x3d:.*"Crate" is declared again/)])
    const hidden = CRATE + proto('P', '', CRATE + instance('Crate')) + instance('P')
    expect((await compile(x3d(hidden))).warnings).toEqual([])
  })

  const tower = (height: number, copies: number, base: string): string =>
    Array.from({ length: height }, (_, at) =>
      proto(`P${at}`, '', at === 0 ? base : `<Group>${instance(`P${at - 1}`).repeat(copies)}</Group>`)
    ).join('') + instance(`P${height - 1}`)
  test.each([
    [`${CRATE}\n${instance('Crate', '', { at: '1 2' })}`, /:3:\d+: The Transform's translation needs 3 numbers/],
    [proto('P', '', `<Group>${instance('P')}</Group>`) + instance('P'), /"P" is used inside itself/],
    [tower(33, 1, BOX), /Prototypes nest at most 32 deep/],
    [tower(30, 2, BOX), /at most 500000 nodes/],
    [tower(10, 2, `<Coordinate point="${'0 '.repeat(300_000)}"/>`), /fields take at most 128 MiB/]
  ])('mistake %#', async (body, expected) => {
    expect(await mistakesIn(x3d(body))).toEqual([expect.stringMatching(expected)])
  })
})
