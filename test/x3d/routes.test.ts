import { describe, expect, test } from 'vitest'
import { rotate } from '../../src/model/maths.js'
import { expectNear } from '../objects/stage.js'
import { x3d, BOX, route, animating, compile, play, played, documentOf } from './stage.js'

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

  test('events pass through fields, round a ring too', async () => {
    const chain = ['A B', 'B C', 'C A'].map(pair =>
      route(`${pair[0]}.translation_changed`, `${pair[2]}.set_translation`)
    )
    const stage = await played(
      `<Transform DEF="B"/><Transform DEF="C"/><TimeSensor DEF="First"/>${door('')}${chain.join('')}` +
        route('K.touchTime', 'First.startTime') +
        route('First.startTime_changed', 'T.startTime')
    )
    expect(stage.wait(1).click('A').wait(1).find('C').position[0]).toBeCloseTo(1, 1)
  })

  test('each Inline of a file exports nodes of its own, under the names that it gives them', async () => {
    const files = {
      'leaf.x3d': x3d('<EXPORT localDEF="A" AS="Out"/><Transform DEF="A"/>'),
      'frame.x3d': x3d(
        '<Inline DEF="L" url="leaf.x3d"/><IMPORT inlineDEF="L" importedDEF="Out"/><EXPORT localDEF="Out"/>'
      )
    }
    const main = `<Inline url="frame.x3d"/><IMPORT inlineDEF="F" exportedDEF="Out" AS="Mine"/><Inline DEF="F" url="frame.x3d"/>`
    const compiled = await compile(
      x3d(main + animating('Mine.translation', 'PositionInterpolator', '0 0 0 4 0 0')),
      files
    )
    const stage = play(compiled).wait(1)
    expect([xOf(stage), stage.find('A (2)').position[0], compiled.warnings]).toEqual([0, 1, []])
  })

  test('a clock in a branch that is not shown still sends its events', async () => {
    const hidden = '<Switch><TimeSensor DEF="H" loop="true"/></Switch>'
    expect(xOf((await played(door('') + hidden + route('H.cycleTime', 'T.startTime'))).wait(2))).toBeGreaterThan(0.9)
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
