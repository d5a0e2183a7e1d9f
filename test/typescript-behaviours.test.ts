import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder, vorld } from './processes.js'

const MAIN = `import type { Behaviour } from 'vorld'
import { height } from './height.js'

const riser: Behaviour = { moves: true, tick: self => self.move({ position: [0, height(), 0] }) }
export default { riser }`

/** The folder has no package.json, and Vorld is not installed there. */
function check(height: string): ReturnType<typeof vorld> {
  const folder = scratchFolder()
  const files = { 'main.ts': MAIN, 'height.ts': height, 'a.yaml': 'objects: [{name: a, behaviours: [{type: riser}]}]' }
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text)
  return vorld('check', join(folder, 'a.yaml'), '--time', '1', '--behaviours', join(folder, 'main.ts'))
}

test('behaviours in TypeScript import each other and Vorld', async () => {
  const { stdout, stderr } = await check(`import { VorldError } from 'vorld'
    enum Floor { Ground, First, Second }
    export const height = (): number => (new VorldError('left', '').code === 'left' ? Floor.Second : Floor.Ground)`)
  expect(stdout, stderr).toMatch(/^a \[0, 2, 0\]\n/)
})

test.each([
  ['syntax', 'export const height: = 3', 2, 'Unexpected token'],
  ['an import', "export { height } from './nowhere'", 2, "Cannot find module './nowhere'"],
  ['loading', 'export const height = JSON.parse("") as never', 2, 'Unexpected end of JSON input'],
  ['running', 'export function height(): never { throw new Error("too high") }', 1, 'threw: too high']
])('a mistake in %s is named with its file and line', async (_, line, status, cause) => {
  const { code, stderr } = await check(`interface Unused {\n  gone: true\n}\n${line}`)
  expect(stderr).toMatch(new RegExp(`^.*height\\.ts:4: .*${cause}\\n$`))
  expect(code).toBe(status)
})
