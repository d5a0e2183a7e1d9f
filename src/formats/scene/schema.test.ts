import { readFileSync } from 'node:fs'
import { format, resolveConfig } from 'prettier'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { z } from 'zod'
import { BUILT_IN } from '../../world/behaviours/built-in/index.js'
import { editorSchema } from './schema.js'

const SHIPPED = 'worlds/scene.schema.json'

test('the shipped schema is current; vitest --update rewrites it', async () => {
  const style = { ...(await resolveConfig(SHIPPED)), filepath: SHIPPED }
  await expect(await format(JSON.stringify(editorSchema(BUILT_IN)), style)).toMatchFileSnapshot(`../../../${SHIPPED}`)
})

test('the schema accepts our scenes and refuses mistakes', () => {
  const schema = z.fromJSONSchema(JSON.parse(JSON.stringify(editorSchema(BUILT_IN))))
  const accepts = (text: string): boolean => schema.safeParse(parse(text)).success
  for (const file of ['worlds/playground', 'examples/garden', 'examples/parts/lamp', 'examples/traffic-light']) {
    expect(accepts(readFileSync(`${file}.yaml`, 'utf8')), file).toBe(true)
  }
  expect(accepts('objects: [{ children: [{ positon: [0, 0, 0] }] }]')).toBe(false)
  expect(accepts('objects: [{ behaviours: { type: timer, seconds: soon } }]')).toBe(false)
  expect(accepts('parts: { a: { size: big } }')).toBe(false)
})
