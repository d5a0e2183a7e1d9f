import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { parse } from 'yaml'
import { MAX_FILE_BYTES } from '../../formats/scene/limits.js'
import { lineOf, SceneError } from '../../formats/scene/mistakes.js'
import { rotate } from '../../model/maths.js'
import type { Behaviours, Scene } from '../../model/world.js'
import { BUILT_IN } from '../../world/behaviours/built-in/index.js'
import { loadScene } from './load-scene.js'

type Files = Record<string, string | Uint8Array>

function write(files: Files): string {
  const folder = mkdtempSync(join(tmpdir(), 'vorld-test-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
  return folder
}

async function load(main: Files[string], others: Files = {}, own: Behaviours = {}): Promise<Scene> {
  return (await loadScene(join(write({ 'a.yaml': main, ...others }), 'a.yaml'), { ...BUILT_IN, ...own })).scene
}

async function mistakesIn(main: Files[string], others: Files = {}, own: Behaviours = {}): Promise<string[]> {
  const error: unknown = await load(main, others, own).catch((thrown: unknown) => thrown)
  if (!(error instanceof SceneError)) throw new Error('not refused as a scene', { cause: error })
  return error.mistakes.map(mistake => lineOf({ ...mistake, file: relative(tmpdir(), mistake.file).slice(18) }))
}

const byName = ({ objects }: Scene): Record<string, Scene['objects'][number]> =>
  Object.fromEntries(objects.map(object => [object.name, object]))
const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('')

describe('reading', () => {
  test('the built-in scenes, and the names of files', async () => {
    expect(await loadScene('empty', BUILT_IN)).toEqual({ name: 'empty', scene: { gravity: 9.81, objects: [] } })
    const { name, scene } = await loadScene('playground', BUILT_IN)
    expect(name).toBe('playground')
    const others = await Promise.all(['ocean', 'snow', 'city'].map(land => loadScene(land, BUILT_IN)))
    expect(others.map(other => other.scene.land)).toEqual(['ocean', 'snow', 'city'])
    const types = [scene, others[0].scene, (await loadScene('examples/flock/flock.x3d', BUILT_IN)).scene]
      .flatMap(({ objects }) => objects)
      .flatMap(({ behaviours = [] }) => behaviours.map(({ type }) => type))
    expect(new Set(types)).toEqual(new Set(Object.keys(BUILT_IN)))
    const long = `a${'é'.repeat(40)}.yaml`
    expect((await loadScene(join(write({ [long]: '' }), long), BUILT_IN)).name).toBe(`a${'é'.repeat(31)}`)
    await expect(loadScene('playgrund', BUILT_IN)).rejects.toMatchObject({ code: 'unknown-scene' })
  })

  test('shorthands are spelt out, and parents come first', async () => {
    const { gravity, objects } = await load(`
      gravity: 1.6
      objects:
        - { name: 007, parent: group, size: 2, colour: red, text: 1.50, glow: yes, props: { hp: 3 } }
        - { name: group }`)
    expect(gravity).toBe(1.6)
    expect(objects).toEqual([
      { name: 'group', shape: 'none' },
      { name: '007', parent: 'group', size: [2, 2, 2], props: { hp: 3, color: 'red', text: '1.50', glow: true } }
    ])
  })

  test('a rotation tilts first and then turns', async () => {
    const [{ rotation }] = (await load('objects: [{ rotation: [90, 90, 0] }]')).objects
    expect(rotate(rotation ?? [0, 0, 0, 1], [0, 1, 0])).toEqual([1, 0, 0].map(part => expect.closeTo(part, 5)))
  })

  test('a dynamic body becomes a shared root where its parents put it', async () => {
    const { ball, dot } = byName(
      await load(`objects:
        - position: [10, 0, 0]
          rotation: 90
          scale: 2
          children:
            - position: [0, 1, 0]
              children: [{ name: ball, position: [1, 0, 0], body: dynamic, children: [{ name: dot }] }]`)
    )
    expect(ball).toMatchObject({ position: [10, 2, -2].map(part => expect.closeTo(part, 5)), scale: 2, shared: true })
    expect(ball.rotation?.[1]).toBeCloseTo(Math.SQRT1_2)
    expect(ball).not.toHaveProperty('parent')
    expect(dot).toEqual({ name: 'dot', parent: 'ball' })
  })

  test('each copy of a part has its own names, and a name that is passed in keeps its meaning', async () => {
    const scene = byName(
      await load(`
      parts:
        bell:
          parameters: { opens: , color: red }
          behaviours: switch
          props: { a: 1, b: 1 }
          on: { turned-on: { tell: door, message: open } }
          children:
            - { name: door, color: $color, text: $$color, behaviours: interpolator }
            - name: knob
              behaviours: button
              on: { pressed: [{ tell: $opens, message: open }, { tell: bell, message: toggle }] }
      objects:
        - { name: door, behaviours: interpolator }
        - { name: one, part: bell, with: { opens: two/door } }
        - name: two
          part: bell
          with: { opens: door, color: blue }
          props: { b: 2 }
          on: { turned-on: { tell: door, message: close } }
          children: [{ name: extra }]`)
    )
    const told = (name: string, event: string): string[] | undefined => scene[name].on?.[event].map(({ tell }) => tell)
    expect(told('one/knob', 'pressed')).toEqual(['two/door', 'one'])
    expect(told('two/knob', 'pressed')).toEqual(['door', 'two'])
    expect(told('two', 'turned-on')).toEqual(['two/door', 'door'])
    expect(scene['one/door'].props).toEqual({ color: 'red', text: '$color' })
    expect(scene['two/door'].props?.color).toBe('blue')
    expect(scene.two.props).toEqual({ a: 1, b: 2 })
    expect(scene.extra.parent).toBe('two')
  })

  test('a file is included once, relative to the one that names it', async () => {
    const scene = await load('gravity: 2\ninclude: [lib/b.yaml, lib/c.yaml]\nobjects: [{ name: a, part: p }]', {
      'lib/b.yaml': 'include: c.yaml\ngravity: 1',
      'lib/c.yaml': 'parts: { p: { size: 3 } }\nobjects: [{ name: c }]'
    })
    expect(scene).toEqual({ gravity: 2, objects: [{ name: 'c' }, { name: 'a', size: [3, 3, 3] }] })
  })

  const clean = 'objects:\n  - name: café\n    shape: cone\n    behaviours:\n      type: timer\n      seconds: 2\n'
  test.each<[string, Files[string]]>([
    ['a byte order mark', `\ufeff${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le').swap16()],
    ['Windows-1252', Buffer.from(clean, 'latin1')],
    ['no-break spaces', clean.replaceAll(' ', '\u00a0')],
    ['capitals', clean.replace(/\w+:|cone|timer/g, word => word.toUpperCase())],
    ['a quoted number', clean.replace('2', '"2"')],
    ['document markers and empty headings', `---\nparts:\n${clean}    children:\n    props:\n---\n`],
    ['a merge', clean.replace('shape: cone', '<<: { shape: cone, name: other }')],
    ['JSON with tabs', JSON.stringify(parse(clean), null, '\t')]
  ])('%s reads like a clean file', async (_, content) => {
    const behaviours = [{ type: 'timer', seconds: 2 }]
    expect((await load(content)).objects).toEqual([{ name: 'café', shape: 'cone', behaviours }])
  })

  test('a number with too many digits keeps them', async () => {
    const { objects } = await load('objects: [{ props: { id: 12345678901234567891, count: 12, far: 1e30 } }]')
    expect(objects[0].props).toEqual({ id: '12345678901234567891', count: 12, far: 1e30 })
  })

  test('JSON may have comments', async () => {
    const json = '// a\n{ "objects": [{ "name": "a", /* b */ "props": { // c "\n "link": "x://y/*z" } }] }'
    const { scene } = await loadScene(join(write({ 'a.json': json }), 'a.json'), BUILT_IN)
    expect(scene.objects).toEqual([{ name: 'a', props: { link: 'x://y/*z' } }])
  })

  test.each(['', ' \n\n', '# later\n'])('the blank file %j is an empty scene', async content => {
    expect((await load(content)).objects).toEqual([])
  })
})

describe('mistakes', () => {
  test('all come at once, in order, each with its place and a suggestion', async () => {
    const scene = `objects:
  - name: door
    behaviours: interpolator
  - name: knob
    behaviours: button
    on:
      presed: { tell: door, message: open }
      pressed:
        - { tell: dor, message: open }
        - { tell: door, message: opne }
  - { postion: [0, 0, 0], shape: sphear }
  - behaviours: [timmer, { type: timer, secnds: 2 }]
  - { name: door, part: lmap }
parts: { lamp: { children: [{ colr: red }] } }`
    expect(await mistakesIn(scene)).toEqual([
      'a.yaml:7:7: "knob" never emits "presed". Did you mean "pressed"?',
      'a.yaml:9:19: No object is named "dor". Did you mean "door"?',
      'a.yaml:10:34: "door" does not understand "opne". Did you mean "open"?',
      'a.yaml:11:7: An object has no key "postion". Did you mean "position"?',
      'a.yaml:11:34: "shape" cannot be "sphear". Did you mean "sphere"?',
      'a.yaml:12:18: No behaviour is named "timmer". Did you mean "timer"?',
      'a.yaml:12:41: The timer has no key "secnds". Did you mean "seconds"?',
      expect.stringMatching(/^a.yaml:13:13: The name "door" is taken, at .*a.yaml:2\./),
      'a.yaml:13:25: No part is named "lmap". Did you mean "lamp"?',
      'a.yaml:14:31: An object has no key "colr". Did you mean "color"?'
    ])
  })

  test.each<[Files[string], RegExp]>([
    ['objects:\n\t- name: a', /:2:1: .*tab/],
    ['objects:\n  - name: a\n   size: 1', /:3:\d: /],
    ['objects:\n  - position: [1, 2\n', /:[23]:\d+: This is not YAML/],
    ['objects:\n  name: a', /:2:3: .*Begin each item with "- "/],
    ['objects:\n  - color: #ff0000', /:2:\d+: .*"#" begins a comment/],
    ['objects:\n  - color: ff0000', /:2:12: .*hex in quotes/],
    ['objects:\n  - name: a\n    Name: b', /:3:5: The key "name" is given twice/],
    ['objects:\n  - position: [1,5, 2, 3]', /:2:15: .*three numbers.*not a list of 4/],
    ['objects:\n  - size: .nan', /:2:11: "size" must be a number/],
    ['objects:\n  - props: { __proto__: 1 }', /:2:\d+: .*__proto__/],
    ['objects:\n  - types: { hp: number }\n    props: { hp: full }', /:3:18: .*must be a number/],
    ['objects:\n  - behaviours: teleporter', /:2:17: The teleporter lacks "to"/],
    ['objects:\n  - behaviours: { timer: { seconds: 1 } }', /:2:17: .*"type: timer"/],
    ['objects:\n  - behaviours:\n      type: spinner\n      axis: [0, 0, 0]', /:4:13: .*must point somewhere/],
    ['objects:\n  - behaviours: [spinner, interpolator]', /:2:27: .*both move/],
    ['objects:\n  - behaviours: spinner\n    body: dynamic', /:3:11: .*cannot move a dynamic body/],
    ['objects:\n  - behaviours: { type: spawner, object: { behaviours: spawner } }', /:2:44: .*no key "behaviours"/],
    ['objects:\n  - on: { pressed: { message: x } }\n    behaviours: buton', /:3:17: .*"button"/],
    ['objects:\n  - name: a\n    children: [{ parent: a }]', /:3:26: .*has its parent already/],
    ['parts: { p: { parameters: { hue: } } }\nobjects: [{ part: p }]', /:2:11: The part "p" needs "hue"/],
    ['parts: { p: { parameters: { hue: 1 } } }\nobjects: [{ part: p, with: { hew: 2 } }]', /:2:30: .*"hew".*hue/],
    ['parts: { p: { size: $big } }\nobjects: [{ part: p }, { part: p }]', /:1:21: .*no parameter "big"/],
    ['objects: [{ name: a, part: p }, { parent: a/inner }]', /:1:28: No part/],
    ['vorld: 2\nnovelty: 1', /:1:8: .*Upgrade/],
    ['objects: []\n---\nobjects: []', /:2:1: A second document/],
    ['objects: &a [*a]', /:1:14: No anchor "a"/],
    ['objects: [{ on: { pressed: door } }]', /:1:28: .*such as \{ tell: door, message: open \}/],
    ['objects:\n  - behaviours: timer\n    seconds: 3', /:3:5: "seconds" is a setting of the timer/],
    ['objects:\n  - behaviours: [{ type: switch }]\n    on: true', /:3:5: "on" is a setting of the switch/],
    ['objects:\n  - behaviours: blink', /:2:17: .*--behaviours/],
    ['- name: a', /:1:1: .*Write "objects:" above/],
    ['```yaml\nobjects: []\n```', /:1:1: .*fence of Markdown/],
    ['objects:\n  - name: a\0b', /:2:12: This is not text/],
    ['gravity: null', /:1:10: .*not null/],
    ['just words', /:1:1: A scene must be keys and values/],
    ['include: gone.yaml\nobjects: [{ part: p }]', /:1:10: .*does not exist/],
    ['include: .', /:1:10: .*is not a file/],
    ['include: /a.yaml', /:1:10: .*not a relative path/],
    ['include: file:///a.yaml', /:1:10: .*not a relative path/]
  ])('%j has just one', async (content, expected) => {
    expect(await mistakesIn(content)).toEqual([expect.stringMatching(expected)])
  })

  test("an application's behaviour judges its own settings, and may emit anything", async () => {
    const settings = ({ n }: Record<string, unknown>): void => {
      if (n !== 1) throw new Error('n must be 1')
    }
    const scene = (n: number): string =>
      `objects:\n- behaviours: { type: mine, n: ${n} }\n  on: { any: { message: go } }`
    const own = { mine: { settings, messages: { go() {} } } }
    expect((await load(scene(1), {}, own)).objects[0].on).toEqual({ any: [{ tell: '#1', message: 'go' }] })
    expect(await mistakesIn(scene(2), {}, own)).toEqual([expect.stringMatching(/:2:15: .*n must be 1/)])
  })
})

describe('cycles', () => {
  test('of parents', async () => {
    expect(await mistakesIn('objects:\n- { name: a, parent: b, children: [{ name: b }] }')).toEqual([
      expect.stringMatching(/:2:22: .*a → b → a/)
    ])
  })

  test('of includes, in the file that closes the ring', async () => {
    expect(await mistakesIn('include: b.yaml', { 'b.yaml': '\ninclude: ./a.yaml' })).toEqual([
      expect.stringMatching(/^b.yaml:2:10: .*a.yaml → .*b.yaml → .*a.yaml/)
    ])
  })

  test('of parts, even unused ones', async () => {
    expect(await mistakesIn('parts:\n  a: { part: b }\n  b: { children: [{ part: a }] }')).toEqual([
      expect.stringMatching(/:3:27: .*a → b → a/)
    ])
  })

  test('of events, unless one of them takes time', async () => {
    const scene = (second: string, event: string): string => `objects:
- { name: a, behaviours: button, on: { pressed: { tell: b, message: toggle } } }
- { name: b, behaviours: ${second}, on: { ${event}: { tell: a, message: press } } }`
    expect(await mistakesIn(scene('switch', 'turned-on'))).toEqual([
      expect.stringMatching(/:2:49: .*toggle b → press a → toggle b/)
    ])
    expect((await load(scene('timer', 'fired'))).objects).toHaveLength(2)
  })
})

describe('limits', () => {
  const chain = (count: number): string =>
    `objects:\n- { name: b0, behaviours: button }\n` +
    lines(count, i => `- { name: b${i + 1}, behaviours: button, on: { pressed: { tell: b${i}, message: press } } }`)
  const generations = (count: number): string =>
    `objects:\n- { name: g0 }\n${lines(count, i => `- { name: g${i + 1}, parent: g${i} }`)}`
  const tenfold = (item: string): string => `[${new Array(10).fill(item).join(', ')}]`

  test.each<[string, () => string, RegExp]>([
    ['a huge file', () => '#'.repeat(MAX_FILE_BYTES + 1), /at most 4194304 bytes/],
    ['endless punctuation', () => `[${','.repeat(500_000)}]`, /at most 500000 words/],
    ['deep brackets', () => '['.repeat(1_000_000), /nested more than 80/],
    ['deep aliases', () => `- &a0 x\n${lines(200, i => `- &a${i + 1} [*a${i}]`)}`, /nested more than 80/],
    ['an alias bomb', () => `- &a0 x\n${lines(12, i => `- &a${i + 1} ${tenfold(`*a${i}`)}`)}`, /over 1000000 values/],
    [
      'aliases of a long text',
      () =>
        `objects:\n- &a { props: { a: [&t ${'x'.repeat(300_000)}, ${'*t, '.repeat(3000)}] } }\n${'- *a\n'.repeat(99)}`,
      /characters/
    ],
    [
      'a part bomb',
      () => `parts:\n  p9: {}\n${lines(9, i => `  p${i}: { children: ${tenfold(`{ part: p${i + 1} }`)} }`)}`,
      /at most 10000 objects/
    ],
    [
      'a parameter bomb',
      () =>
        `parts:\n${lines(12, i => `  p${i}: { parameters: { x: 1 }, part: p${i + 1}, with: { x: ${tenfold('$x')} } }`)}`,
      /over 1000000 values/
    ],
    ['a long chain of messages', () => chain(33), /Over 32 messages/],
    ['a long line of parents', () => generations(17), /over 16 ancestors/],
    ['too many bytes', () => `objects:\n- &a { text: ${'x'.repeat(5000)} }\n${'- *a\n'.repeat(210)}`, /over 1048576/]
  ])('%s is refused', async (_, content, expected) => {
    expect(await mistakesIn(content())).toEqual([expect.stringMatching(expected)])
  })

  test('scenes right at the limits load', async () => {
    expect((await load(chain(32))).objects).toHaveLength(33)
    expect((await load(generations(16))).objects).toHaveLength(17)
    const forest = `parts: { row: { children: [${'{ size: 2 }, '.repeat(99)}] } }\nobjects:\n${'- part: row\n'.repeat(100)}`
    expect((await load(forest)).objects).toHaveLength(10_000)
  })

  test('the list of mistakes ends at 100', async () => {
    expect(await mistakesIn(`objects:\n${'- wrong: 1\n'.repeat(500)}`)).toHaveLength(100)
  })
})
