// Vorld as a user gets it. scripts/test-package.js installs it into these folders first.
import { copyFileSync, lstatSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { newVisitor, openWorld } from '../pages.js'
import { ROOT, Running } from '../processes.js'
import { startPeer } from '../rpc-peer.js'
import { startStream, watch } from '../streams.js'
import { testBundlers } from './bundlers.js'
import { testCommands } from './commands.js'

const MAX_INSTALL_BYTES = 100e6
const folderOf = (project: string): string => join(process.env.VORLD_INSTALLED ?? '', project)
const filesIn = (folder: string): string[] => readdirSync(folder, { recursive: true, encoding: 'utf8' })

test('from the tarball, the install is light and prints no warning', () => {
  const [modules, logs] = ['node_modules', 'logs'].map(name => join(folderOf('tarball'), name))
  const files = filesIn(modules)
  const bytes = files.reduce((sum, file) => sum + 512 * lstatSync(join(modules, file)).blocks, 0)
  console.log(`The install takes ${Math.round(bytes / 1e6)} MB on Node ${process.version}.`)
  expect(bytes).toBeLessThanOrEqual(MAX_INSTALL_BYTES)
  expect(files.filter(file => /^(react|three|bullmq|ioredis)[^/\\]*$/.test(file))).toEqual([])
  const log = readFileSync(join(logs, filesIn(logs)[0]), 'utf8')
  expect(log).toMatch(/^\d+ info ok/m)
  expect(log.match(/^\d+ warn .*/gm)).toBeNull()
})

describe('bundled into a page', () => testBundlers(folderOf('game')))

describe.each(['tarball', 'git'])('installed from %s', source => {
  const folder = folderOf(source)
  const program = join(folder, 'node_modules/.bin/vorld')

  testCommands(folder)

  test('vorld peer serves a page that joins', async () => {
    const host = await startPeer([], program)
    await openWorld(await newVisitor(), host.ready.url, 'Ann')
    await expect.poll(() => host.namesInView()).toEqual(['Ann'])
  })

  test('vorld stream shows the world as video', async () => {
    const host = await startPeer([], program)
    await watch((await startStream(['--join', host.ready.invite], program)).url)
    expect(await host.look()).toHaveLength(1)
  })

  test('Node and browsers get the same names, and nothing inside can be imported', async () => {
    const script = `console.log(Object.keys(await import('vorld')).join(), import.meta.resolve('vorld').split('/').at(-2))
      await import('vorld/dist/src/keys.js').catch(({ code }) => console.log(code))
      process.exit()`
    const names = 'VorldError,createBot,enterWorld,exportIdentity,iceServerOf,importIdentity,importModel'
    for (const condition of ['node', 'browser']) {
      const node = new Running(['--conditions', condition, '--input-type', 'module', '--eval', script], folder)
      await node.ended
      expect(node.stdout, node.stderr).toBe(`${names} ${condition}\nERR_PACKAGE_PATH_NOT_EXPORTED\n`)
    }
  })

  test('no test, no benchmark and no leftover of an earlier build is shipped', () => {
    const files = filesIn(join(folder, 'node_modules/vorld/dist'))
    expect(
      files.filter(file => /\.test\.|^(src.testing|scripts|experiments[/\\](?!library\.d\.ts))/.test(file))
    ).toEqual([])
  })

  test('the hello world compiles against the shipped types and runs, and a mistake does not compile', async () => {
    const compile = async (file: string): Promise<string> => {
      const types = ['--types', 'node', '--typeRoots', join(ROOT, 'node_modules/@types')]
      const flags = ['--strict', '--module', 'nodenext', '--target', 'es2023', ...types]
      const tsc = new Running([join(ROOT, 'node_modules/typescript/bin/tsc'), ...flags, file], folder)
      await tsc.ended
      return tsc.stdout + tsc.stderr
    }
    copyFileSync(join(ROOT, 'examples/hello.js'), join(folder, 'hello.mts'))
    expect(await compile('hello.mts')).toBe('')
    await new Running(['hello.mjs'], folder).printed(/Join me at http:/)

    const mistake = readFileSync(join(folder, 'hello.mts'), 'utf8').replace('from.name', 'from.nickname')
    writeFileSync(join(folder, 'mistake.mts'), mistake)
    expect(await compile('mistake.mts')).toContain("'nickname' does not exist")
  })
})

test("every entry's types check strictly, in a project for Node and in one for a page", async () => {
  const folder = folderOf('game')
  const { exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  const entries = Object.keys(exports).filter(path => exports[path].types)
  const lines = entries.map((path, index) => `export * as entry${index} from 'vorld${path.slice(1)}'`)
  writeFileSync(join(folder, 'entries.mts'), lines.join('\n'))
  for (const flags of ['--module nodenext', '--module preserve --moduleResolution bundler']) {
    const strictly = `--ignoreConfig --noEmit --strict --target es2022 ${flags} entries.mts`
    const tsc = new Running([join(ROOT, 'node_modules/typescript/bin/tsc'), ...strictly.split(' ')], folder)
    expect(await tsc.ended, tsc.stdout).toBe(0)
  }
})
