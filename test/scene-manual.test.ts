// Holds the manual of scenes and behaviours to the code.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { lineOf, type SceneError } from '../src/formats/scene/mistakes.js'
import { jsonSchemaOf, OBJECT, type JsonSchema } from '../src/formats/scene/schema.js'
import { isBuiltIn } from '../src/model/wires.js'
import { loadScene } from '../src/platform/node/load-scene.js'
import { BUILT_IN } from '../src/world/behaviours/built-in/index.js'
import { ROOT, scratchFolder } from './processes.js'

const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8')
const [scenes, behaviours] = [read('docs/reference/scenes.md'), read('docs/reference/behaviours.md')]
const pages = [scenes, behaviours, read('docs/reference/worlds.md'), read('docs/guides/scenes-and-models.md')]
const blocks = [...pages.join('').matchAll(/^```(\w+)\n([^]*?)^```/gm)].map(([, kind, text]) => ({ kind, text }))

const sectionOf = (page: string, heading: string): string => page.split(`# ${heading}\n`)[1].split(/^##/m)[0]

/** The cells of the table under a heading, by its first cell. */
function rowsUnder(page: string, heading: string): Record<string, string[]> {
  const rows = [...sectionOf(page, heading).matchAll(/^\| (`.*)\|$/gm)].map(([, row]) =>
    row
      .replaceAll('`', '')
      .split('|')
      .map(cell => cell.trim())
  )
  return Object.fromEntries(rows.map(([key, ...rest]) => [key, rest]))
}

test('each example loads, or has the mistakes that are shown after it', async () => {
  const file = join(scratchFolder(), 'scene.yaml')
  expect(blocks.filter(({ kind }) => kind === 'yaml').length).toBeGreaterThan(5)
  for (const [index, { kind, text }] of blocks.entries()) {
    if (kind !== 'yaml') continue
    writeFileSync(file, text)
    const report = await loadScene(file, BUILT_IN).then(
      () => '',
      ({ mistakes }: SceneError) => mistakes.map(mistake => `${lineOf({ ...mistake, file: 'scene.yaml' })}\n`).join('')
    )
    expect(report).toBe(blocks[index + 1]?.text.startsWith('scene.yaml:') ? blocks[index + 1].text : '')
  }
  expect((await loadScene(join(ROOT, 'examples/garden.yaml'), BUILT_IN)).name).toBe('garden')
})

test('every key of an object is listed', () => {
  const listed = Object.keys(rowsUnder(scenes, 'Objects')).flatMap(keys => keys.split(', '))
  expect(listed.sort()).toEqual(Object.keys(OBJECT.properties ?? {}).sort())
})

test.each(Object.entries(BUILT_IN))('the %s is described as it is', (type, behaviour) => {
  if (!isBuiltIn(behaviour)) throw new Error('it does not describe itself')
  const { messages = {}, events, drives = [], schema } = behaviour
  const kinds = new Set(Object.keys(events).map(name => name.replace(/-\d$/, '-N')))
  const lists = [Object.keys(messages), [...kinds], drives].map(names => names.join(', '))
  expect(rowsUnder(behaviours, 'Built in')[type]).toEqual(lists)
  const items = [...sectionOf(behaviours, type).matchAll(/^- `(\w+)`(?: \(`(.*?)`\))?:/gm)]
  const told = items.map(([, key, fallback]) => [key, fallback && parse(fallback)])
  const settings = Object.entries(jsonSchemaOf(schema).properties ?? {})
  expect(told).toEqual(settings.map(([key, setting]) => [key, (setting as JsonSchema).default]))
})
