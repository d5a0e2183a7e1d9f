// A pattern that matches nothing passes in silence, so each rule is shown a file that it must refuse.
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT, Running, scratchFolder } from './processes.js'

const FOLDERS = ['overlay', 'src', 'src/world', 'sim', 'experiments', 'client', 'bin']
const MAY_IMPORT: Record<string, string[]> = {
  overlay: [],
  src: ['overlay', 'src/world'],
  'src/world': ['overlay', 'src'],
  sim: ['overlay', 'src/world'],
  experiments: ['sim', 'src', 'src/world'],
  client: [],
  bin: FOLDERS
}
const IMPURE = ['Date.now()', 'performance.now()', 'Math.random()', 'setTimeout(String)', 'setInterval(String)']

const importing = (path: string): string => `export { a } from '${path}'`
const using = (expression: string): string => `export const a = ${expression}`

test('the linter keeps each folder to its imports, and the protocol pure', async () => {
  const cases: Array<[folder: string, code: string, allowed: boolean]> = [
    ...FOLDERS.flatMap(from =>
      FOLDERS.map((to): [string, string, boolean] => [
        from,
        importing(`${'../'.repeat(from.split('/').length)}${to}/a.js`),
        from === to || MAY_IMPORT[from].includes(to)
      ])
    ),
    ['client', importing('../src/browser.js'), true],
    ['client/panels', importing('../../src/browser.js'), true],
    ['client/panels', importing('../../src/net/a.js'), false],
    ['overlay/wire', importing('../../src/a.js'), false],
    ['overlay', importing('node:fs/promises'), false],
    ['overlay', importing('d3-delaunay'), true],
    ['test', importing('../bin/a.js'), false],
    ...IMPURE.flatMap((call): typeof cases => [
      ['overlay', using(call), false],
      ['src', using(call), true]
    ])
  ]
  const project = scratchFolder()
  copyFileSync(join(ROOT, '.oxlintrc.json'), join(project, '.oxlintrc.json'))
  const files = cases.map(([folder, code], index) => {
    const file = join(folder, `case${index}.ts`)
    mkdirSync(dirname(join(project, file)), { recursive: true })
    writeFileSync(join(project, file), code)
    return file
  })

  const linter = new Running([join(ROOT, 'node_modules/oxlint/bin/oxlint'), '--format', 'json'], project)
  await linter.ended
  const findings: Array<{ filename: string; code: string }> = JSON.parse(linter.stdout).diagnostics
  const refused = new Set(findings.filter(({ code }) => code.includes('no-restricted')).map(({ filename }) => filename))
  expect(cases.filter(([, , allowed], index) => allowed === refused.has(files[index]))).toEqual([])
})
