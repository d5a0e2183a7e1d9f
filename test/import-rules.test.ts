// A pattern that matches nothing passes in silence, so each rule is shown a file that it must refuse.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT, Running, scratchFolder } from './processes.js'

const FOLDERS = ['overlay', 'src', 'src/world', 'sim', 'experiments', 'client', 'bin']
const MAY_IMPORT: Record<string, string[]> = {
  overlay: [],
  src: ['overlay', 'src/world'],
  'src/world': ['overlay'],
  sim: ['overlay', 'src/world'],
  experiments: ['overlay', 'sim', 'src', 'src/world'],
  client: [],
  bin: FOLDERS
}
const IMPURE = ['Date.now()', 'performance.now()', 'Math.random()', 'setTimeout(String)', 'setInterval(String)']

const importing = (path: string): string => `export { a } from '${path}'`
const using = (expression: string): string => `export const a = ${expression}`

type Case = [folder: string, code: string, allowed: boolean]

async function misjudged(cases: Case[]): Promise<Case[]> {
  const project = scratchFolder()
  for (const file of ['.oxlintrc.json', 'package.json', 'scripts/folder-order.js'])
    cpSync(join(ROOT, file), join(project, file))
  const files = cases.map(([folder, code], index) => {
    const file = join(folder, `case${index}.ts`)
    mkdirSync(dirname(join(project, file)), { recursive: true })
    writeFileSync(join(project, file), code)
    return file
  })

  const linter = new Running([join(ROOT, 'node_modules/oxlint/bin/oxlint'), '--format', 'json'], project)
  await linter.ended
  const findings: Array<{ filename: string; code: string }> = JSON.parse(linter.stdout).diagnostics
  const refused = new Set(
    findings.filter(({ code }) => /no-restricted|folder-order/.test(code)).map(({ filename }) => filename)
  )
  return cases.filter(([, , allowed], index) => allowed === refused.has(files[index]))
}

test('the linter keeps each folder to its imports, and the protocol pure', async () => {
  const cases: Case[] = [
    ...FOLDERS.flatMap(from =>
      FOLDERS.map((to): [string, string, boolean] => [
        from,
        importing(`${'../'.repeat(from.split('/').length)}${to}/a.js`),
        from === to || MAY_IMPORT[from].includes(to)
      ])
    ),
    ['client', importing('../src/browser.js'), true],
    ['client/hud', importing('../../src/browser.js'), true],
    ['client/hud', importing('../../src/net/a.js'), false],
    ['overlay/wire', importing('../../src/a.js'), false],
    ['overlay', importing('node:fs/promises'), false],
    ['overlay', importing('d3-delaunay'), true],
    ['test', importing('../bin/a.js'), false],
    ...IMPURE.flatMap((call): typeof cases => [
      ['overlay', using(call), false],
      ['src', using(call), true]
    ])
  ]
  expect(await misjudged(cases)).toEqual([])
})

test('the linter holds folders to their order, types included', async () => {
  const cases: Case[] = [
    ['src/world/persistence', importing('../../keepers/ledger/a.js'), true],
    ['src/keepers/ledger', importing('../../world/a.js'), false],
    ['src/keepers/ledger', "export type { A } from '../../world/objects/a.js'", false],
    ['src/keepers/raft', using("import('../ledger/a.js')"), false],
    ['src/unlisted', importing('../model/a.js'), false]
  ]
  expect(await misjudged(cases)).toEqual([])
})
