import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder, vorld } from './processes.js'

function file(name: string, text: string): string {
  const path = join(scratchFolder(), name)
  writeFileSync(path, text)
  return path
}

async function positions(...args: string[]): Promise<Record<string, number[]>> {
  const { code, stdout, stderr } = await vorld('check', '--json', ...args)
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' })
  const { objects }: { objects: Array<{ name: string; position: number[] }> } = JSON.parse(stdout)
  return Object.fromEntries(objects.map(({ name, position }) => [name, position]))
}

const near = (...parts: number[]): unknown[] => parts.map(part => expect.closeTo(part, 1))

test('it plays behaviours and physics everywhere, with nobody in the way', async () => {
  const scene = file(
    'scene.yaml',
    `objects:
    - name: room
      container: true
      position: [900000, 0, 0]
      rotation: 90
      children:
        - { name: cart, behaviours: { type: path, points: [[100, 0, 0]], speed: 2 } }
    - { name: crate, position: [0, 5, 0], body: dynamic }
    - { name: falling, position: [9, 100, 0], body: dynamic }
    - name: door
      behaviours: [interpolator, { type: trigger, radius: 10000 }]
      on: { entered: { message: open } }
    - name: hopper
      position: [-20, 3, 0]
      behaviours: [{ type: timer, repeat: false }, { type: spawner, object: { name: made } }]
      on: { fired: { message: spawn } }`
  )
  expect(await positions(scene, '--time', '4.05')).toEqual({
    room: near(900_000, 0, 0),
    cart: near(900_000, 0, -8.1),
    crate: near(0, 0.5, 0),
    falling: [9, expect.closeTo(100 - (9.81 * 4.05 ** 2) / 2, -1), 0],
    door: near(0, 0, 0),
    hopper: near(-20, 3, 0),
    made: near(-20, 0.25, 0)
  })
})

test("each mistake takes one line, and a file's text cannot drive the terminal", async () => {
  const scene = file('scene.yaml', 'objects:\n  - postion: [0, 0, 0]\n  - parent: "\\e[2J\\x9b\\u202e\\n"\n')
  const { code, stdout, stderr } = await vorld('check', scene, '--json')
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' })
  expect(stderr.split('\n')).toEqual([
    `${scene}:2:5: An object has no key "postion". Did you mean "position"?`,
    expect.stringContaining(`${scene}:3:13: No object is named`),
    ''
  ])
  const named = file('named.yaml', 'objects: [{ name: "a\\e[2J\\x9b\\u202e" }]')
  const listed = await Promise.all([vorld('check', named, '--json'), vorld('check', named, '--time', '0')])
  expect(JSON.parse(listed[0].stdout).objects[0].name).toBe('a\u001b[2J\u009b\u202e')
  expect([stderr, ...listed.map(run => run.stdout)].join('').replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u)
})

test("it runs an application's behaviours, and reports one that throws", async () => {
  const example = ['examples/traffic-light.yaml', '--time', '7', '--behaviours']
  const broken = 'export default { palette: { messages: { next() { throw new Error("out of paint") } } } }'
  const [good, bad] = await Promise.all([
    vorld('check', ...example, 'examples/behaviours.js'),
    vorld('check', ...example, file('broken.mjs', broken))
  ])
  expect(good).toMatchObject({ code: 0, stdout: expect.stringMatching(/^light \[0, 2, -5\]\n.*no mistakes/) })
  expect(bad).toMatchObject({ code: 1, stderr: expect.stringMatching(/^.*palette of "light" threw: out of paint\n$/) })
})

test.each([
  ['use-in-metadata', { Crate: near(4, 0, 0), '#2': near(4, 0, 0) }],
  ['back-face', { '#2': near(1, 1, 0) }],
  ['chain', { Follow: near(4, 0, 0) }],
  ['import', { Leaf: near(4, 0, 0) }]
])('%s.x3d is played with all its shapes, and no warning', async (name, expected) => {
  expect(await positions(`test/x3d/faults/${name}.x3d`, '--time', '4')).toMatchObject(expected)
})

test('a scene that does not exist is a usage error', async () => {
  const stderr = expect.stringMatching(/^.*"nowhere.yaml" is unknown.*\n$/)
  expect(await vorld('check', 'nowhere.yaml')).toMatchObject({ code: 2, stderr })
})
