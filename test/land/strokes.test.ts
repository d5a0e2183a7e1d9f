// The land as a program meets it: real peers on the simulator's clock and network.
import { expect, onTestFinished, test } from 'vitest'
import { createBot, type EnterOptions, type GroundSquare, type Peer, type Vector3 } from '../../src/index.js'
import { createSimulation } from '../../testing/index.js'

const at = (x: number, z: number): Vector3 => [x, 0, z]
const codeOf = (call: Promise<unknown>): Promise<string> => call.then(() => 'ok').catch(({ code }) => code)

async function pair(options: EnterOptions = {}) {
  const sim = createSimulation()
  onTestFinished(() => sim.close())
  const ada = await sim.enterWorld({ data: 'ada', at: at(0, 0), ...options })
  const bo = await sim.enterWorld({ data: 'bo', invite: ada.invite, at: at(3, 0) })
  /** The height on which both agree. */
  const height = async (x: number, z: number): Promise<number> => {
    await sim.run(1)
    expect(bo.groundAt(x, z)).toBe(ada.groundAt(x, z))
    return ada.groundAt(x, z)
  }
  return { sim, ada, bo, height }
}

test('a stroke across the corner of four patches is whole, and is no object', async () => {
  const { sim, ada, bo, height } = await pair()
  const [squares, added] = [new Array<GroundSquare>(), new Array<string>()]
  bo.on('ground', square => squares.push(square))
  bo.on('add', ({ id }) => added.push(id))
  await ada.sculpt({ position: at(-0.5, -0.5), radius: 6, by: -3 })
  expect(await height(-0.5, -0.5)).toBeCloseTo(-3, 1)
  const ring = [at(3, 0), at(-4, 0), at(0, 3), at(-1, -4)].map(([x, , z]) => bo.groundAt(x, z))
  expect(new Set(ring).size).toBe(1)
  expect([ring[0] < -0.5, ring[0] > -2, bo.groundAt(7, 0)]).toEqual([true, true, 0])
  const corners = [-17, -1].flatMap(x => [-17, -1].map(z => ({ x, z, size: 17 })))
  expect(new Set(squares)).toEqual(new Set(corners))
  expect(new Set(bo.changedGround())).toEqual(new Set(corners))
  expect([added, ada.look().objects, bo.look().objects]).toEqual([[], [], []])
  const cy = await sim.enterWorld({ invite: ada.invite, at: at(5, 5) })
  expect(cy.groundAt(3, 0)).toBe(ring[0])
})

test.each([1, 32])('a brush of %s m raises its centre by the whole amount, on hills too', async radius => {
  const { ada, height } = await pair({ world: { scene: 'snow' } })
  const before = ada.groundAt(10.4, -60.7)
  await ada.sculpt({ position: at(10.4, -60.7), radius, by: 2 })
  expect(before).toBeGreaterThan(1)
  expect((await height(10.4, -60.7)) - before).toBeCloseTo(2, 1)
  await ada.flatten({ position: at(10, -60), radius: 8, height: 3 })
  for (const x of [7, 10, 13]) expect(await height(x, -61)).toBeCloseTo(3, 1)
})

test('two who flatten one hill at once leave it level, and a rise made meanwhile stands on top', async () => {
  const { sim, ada, bo, height } = await pair()
  await ada.sculpt({ position: at(8, 8), radius: 5, by: 6 })
  await sim.run(1)
  await Promise.all([ada, bo].map(peer => peer.flatten({ position: at(8, 8), radius: 10, height: 1 })))
  expect([await height(8, 8), await height(10, 8)]).toEqual([1, 1])
  await Promise.all([
    ada.flatten({ position: at(8, 8), radius: 10, height: -1 }),
    bo.sculpt({ position: at(8, 8), radius: 3, by: 0.5 })
  ])
  expect(await height(8, 8)).toBe(-0.5)
})

test('the later paint covers the earlier, and undoing it uncovers that', async () => {
  const { sim, ada, bo } = await pair()
  const colours = async (peer: Peer, color: string | null | undefined) => {
    await (color === undefined ? peer.undoStroke() : peer.paint({ position: at(0, 0), radius: 3, color }))
    await sim.run(1)
    expect(bo.paintAt(-1, 1)).toBe(ada.paintAt(-1, 1))
    return ada.paintAt(-1, 1)
  }
  expect(await colours(ada, '#FFFFFF')).toBe('#ffffff')
  expect(await colours(bo, '#000000')).toBe('#000000')
  expect(await colours(ada, null)).toBe(null)
  expect(await colours(ada, undefined)).toBe('#000000')
  expect(await colours(bo, undefined)).toBe('#ffffff')
  expect([ada.paintAt(4, 0), ada.groundAt(0, 0)]).toEqual([null, 0])
})

test("the last 50 strokes can be undone, a held brush as one, and another's stay", async () => {
  const { ada, bo, height } = await pair()
  const dab = { position: at(4, 4), radius: 3, by: 0.1 }
  await Promise.all(Array.from({ length: 52 }, () => ada.sculpt(dab)))
  await bo.sculpt({ ...dab, by: 1 })
  await Promise.all([4, 20, 4].map(x => ada.sculpt({ ...dab, position: at(x, 4), continues: true })))
  expect([await height(4, 4), await height(20, 4)]).toEqual([6.4, 0.1])
  await ada.undoStroke()
  expect([await height(4, 4), await height(20, 4)]).toEqual([6.1, 0])
  const undone = await Promise.all(Array.from({ length: 50 }, () => ada.undoStroke()))
  expect(undone.indexOf(false)).toBe(49)
  expect(await height(4, 4)).toBe(1.2)
})

test('land pages out and in, and can be sculpted and undone from afar but not flattened', async () => {
  const { sim, ada, bo } = await pair()
  const dab = { position: at(4, 4), radius: 3, by: 1 }
  await ada.sculpt(dab)
  await ada.sculpt(dab)
  for (const x of [-20, -10]) await sim.enterWorld({ invite: ada.invite, at: at(x, 0) })
  for (const x of [900, 910, 920]) await sim.enterWorld({ invite: ada.invite, at: at(x, 0) })
  await ada.teleport(at(1000, 0))
  await sim.until(() => ada.changedGround().length === 0, 120)
  expect(await codeOf(ada.flatten({ position: at(4, 4), radius: 3 }))).toBe('forbidden')
  await ada.undoStroke()
  await sim.until(() => bo.groundAt(4, 4) === 1)
  await sim.until(() => ada.changedGround().length === 0, 120)
  const { held } = bo.stats().objects
  await ada.sculpt({ ...dab, by: 4 })
  await sim.until(() => bo.groundAt(4, 4) === 5)
  expect(bo.stats().objects.held).toBe(held)
  for (const height of [1, 0]) {
    await sim.until(() => ada.changedGround().length === 0, 120)
    await ada.undoStroke()
    await sim.until(() => bo.groundAt(4, 4) === height, 5)
  }
  await bo.sculpt(dab)
  await ada.teleport(at(4 + ada.world.aoi, 4))
  await sim.until(() => ada.groundAt(4, 4) === 1, 3)
})

test('a bot that stands still goes down with the land', async () => {
  const { sim, ada, bo } = await pair()
  createBot(bo)
  await ada.sculpt({ position: at(3, 0), radius: 5, by: -2 })
  await sim.run(2)
  expect(ada.look().peers[0].position[1]).toBeCloseTo(-2, 1)
})

test("the land stays within 100 m of the scene, and one device's sculpting within 300", async () => {
  const { ada, bo, height } = await pair()
  const dab = { position: at(4, 4), radius: 3, by: 80 }
  await Promise.all([ada.sculpt(dab), ada.sculpt(dab)])
  expect(await height(4, 4)).toBe(100)
  await bo.sculpt({ ...dab, by: -1 })
  expect(await height(4, 4)).toBe(99)
  for (const code of ['ok', 'ok', 'too-large']) {
    await ada.flatten({ position: dab.position, radius: 6, height: 0 })
    expect(await codeOf(ada.sculpt(dab))).toBe(code)
  }
  expect(await height(4, 4)).toBe(0)
})

test('a wrong stroke names its mistake, and changes nothing', async () => {
  const { ada } = await pair()
  const good = { position: at(0, 0), radius: 3 }
  const cases: Array<[Promise<void>, string, RegExp]> = [
    [ada.sculpt(undefined as never), 'bad-coordinates', /position/],
    [ada.sculpt({ ...good, position: at(NaN, 0), by: 1 }), 'bad-coordinates', /position/],
    [ada.sculpt({ ...good, position: at(1e7, 0), by: 1 }), 'bad-coordinates', /position/],
    [ada.sculpt({ ...good, radius: 33, by: 1 }), 'bad-option', /radius.*1 to 32/],
    [ada.sculpt(good as never), 'bad-option', /by.*-100 to 100/],
    [ada.flatten({ ...good, by: 1 } as never), 'bad-option', /by.*not an option/],
    [ada.paint({ ...good, color: 'red' }), 'bad-option', /color.*#c2b280/]
  ]
  for (const [call, code, message] of cases)
    await expect(call).rejects.toMatchObject({ code, message: expect.stringMatching(message) })
  expect([await ada.undoStroke(), ada.changedGround()]).toEqual([false, []])
  await ada.leave()
  expect(await codeOf(ada.sculpt({ ...good, by: 1 }))).toBe('left')
})
