// The bundle, where it cannot reach the packages that only a clone has. package.test.ts really installs it.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, beforeAll } from 'vitest'
import { ROOT } from '../processes.js'
import { testCommands } from './commands.js'

const project = mkdtempSync(join(tmpdir(), 'vorld-shipped-'))
const installed = (path: string): string => join(project, 'node_modules', path)

function link(from: string, to: string): void {
  mkdirSync(dirname(installed(to)), { recursive: true })
  symlinkSync(join(ROOT, from), installed(to), 'junction')
}

beforeAll(() => {
  for (const path of ['package.json', 'bin/launch.js', 'dist/node'])
    cpSync(join(ROOT, path), installed(`vorld/${path}`), { recursive: true })
  for (const path of ['dist/browser', 'dist/client', 'worlds', 'scenarios']) link(path, `vorld/${path}`)
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  for (const name of Object.keys(dependencies)) link(`node_modules/${name}`, name)
})
afterAll(() => rmSync(project, { recursive: true }))

testCommands(project)
