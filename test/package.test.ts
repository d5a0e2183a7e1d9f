// Vorld as a user gets it. scripts/test-package.js installs it into these folders first.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { newVisitor, openWorld } from './pages.js'
import { ROOT, Running } from './processes.js'
import { startPeer } from './rpc-peer.js'

describe.each(['tarball', 'git'])('installed from %s', source => {
  const folder = join(process.env.VORLD_INSTALLED ?? '', source)
  const program = join(folder, 'node_modules/.bin/vorld')

  test('vorld peer serves a page that joins', async () => {
    const host = await startPeer([], program)
    await openWorld(await newVisitor(), host.ready.url, 'Ann')
    await expect.poll(() => host.namesInView()).toEqual(['Ann'])
  })

  test('Node and browsers get the same names, and nothing inside can be imported', async () => {
    const script = `console.log(Object.keys(await import('vorld')).join(), import.meta.resolve('vorld').split('/').pop())
      await import('vorld/dist/src/keys.js').catch(({ code }) => console.log(code))
      process.exit()`
    const names = 'VorldError,createBot,enterWorld,exportIdentity,iceServerOf,importIdentity,importModel'
    for (const [condition, file] of Object.entries({ node: 'index.js', browser: 'browser.js' })) {
      const node = new Running(['--conditions', condition, '--input-type', 'module', '--eval', script], folder)
      await node.ended
      expect(node.stdout, node.stderr).toBe(`${names} ${file}\nERR_PACKAGE_PATH_NOT_EXPORTED\n`)
    }
  })

  test('no test, no benchmark and no leftover of an earlier build is shipped', () => {
    const files = readdirSync(join(folder, 'node_modules/vorld/dist'), { recursive: true, encoding: 'utf8' })
    expect(files.filter(file => /\.test\.|testing|^scripts|^experiments.(bench|lab)/.test(file))).toEqual([])
  })

  test('vorld sim runs', async () => {
    const sim = new Running([program, 'sim', '--peers', '10', '--json'], folder)
    expect(await sim.ended, sim.stderr).toBe(0)
    expect(JSON.parse(sim.stdout).bytesPerPeerSecond.mean).toBeGreaterThan(0)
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
