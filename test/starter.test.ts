// `vorld create`, and the first game's guide, followed as its reader would.
import { execFileSync } from 'node:child_process'
import { appendFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { newProfile } from '../src/testing/browser.js'
import { freePort, ROOT, Running, scratchFolder, vorld } from './processes.js'

const GUIDE = readFileSync(join(ROOT, 'docs/guides/first-game.md'), 'utf8')
const [HILL, RULE, RULE_TEST] = [...GUIDE.matchAll(/^```(?:yaml|ts)\n([^]*?)^```/gm)].map(([, code]) => code)

class Game {
  readonly folder = join(process.env.VORLD_INSTALLED ?? scratchFolder(), 'My Game')

  /** `npm run test:package` has created and installed it. Tests reach no registry, so the clone lends what is needed. */
  async create(): Promise<void> {
    if (process.env.VORLD_INSTALLED) return
    expect(await vorld('create', this.folder)).toMatchObject({ code: 0, stderr: '' })
    const modules = join(this.folder, 'node_modules')
    mkdirSync(join(modules, 'vorld'), { recursive: true })
    for (const name of readdirSync(join(ROOT, 'node_modules')).filter(name => !name.startsWith('.')))
      symlinkSync(join(ROOT, 'node_modules', name), join(modules, name), 'junction')
    this.shell('tar -xzf vorld-*.tgz --strip-components 1 -C node_modules/vorld')
    expect(this.shell('node node_modules/vorld/bin/launch.js --help')).toContain('site')
  }

  shell(command: string): string {
    return execFileSync('sh', ['-c', command], { cwd: this.folder, encoding: 'utf8' })
  }

  edit(name: string, ...changes: Array<[from: string, to: string]>): void {
    let text = readFileSync(join(this.folder, name), 'utf8')
    for (const [from, to] of changes) {
      expect(text).toContain(from)
      text = text.replace(from, to)
    }
    writeFileSync(join(this.folder, name), text)
  }
}

async function open(url: string): Promise<Page> {
  const page = await (await newProfile({ viewport: { width: 320, height: 240 } })).newPage()
  await page.goto(url)
  await page.waitForFunction(() => globalThis.peer?.avatar.props.score !== undefined, undefined, { timeout: 60_000 })
  return page
}

test('two pages play the starter while its level and its code change', { timeout: 240_000 }, async () => {
  const game = new Game()
  await game.create()
  expect(await vorld('create', game.folder)).toMatchObject({ code: 2, stderr: expect.stringMatching(/empty folder/) })
  const port = String(await freePort())
  const dev = new Running(['node_modules/vite/bin/vite.js', '--host', '127.0.0.1', '--port', port], game.folder)
  await dev.printed(/Local/)
  const url = `http://127.0.0.1:${port}/`
  expect((await fetch(`${url}.vorld/dev/keys.json`)).headers.get('content-type')).not.toMatch(/json/)
  const pages = [await open(url), await open(url)]
  const [ann, bo] = pages

  await ann.evaluate(() => peer.teleport([3, 0, 3]))
  await ann.keyboard.down('KeyD')
  await expect.poll(() => bo.textContent('#scores li')).toMatch(/^guest-\w+: 1$/)
  await ann.keyboard.up('KeyD')
  // Out of the ghost's reach.
  for (const page of pages) await page.evaluate(() => peer.teleport([0, 0, 40]))
  const scores = () => Promise.all(pages.map(page => page.evaluate(() => peer.avatar.props.score)))
  const before = await scores()
  let loads = 0
  for (const page of pages) page.on('load', () => loads++)

  // The founder must load the code as it is after the very first save.
  const revision = await ann.evaluate(() => peer.world.revision)
  game.edit('src/behaviours.ts', ['{ hops: number }> = {', "{ hops: number }> = {\n  drives: ['glint'],"])
  await ann.waitForFunction(first => peer.world.revision > first, revision)

  game.edit('world.yaml', ['[0, 1, -7]', '[0, 1, oops]'])
  await expect.poll(() => dev.stderr).toMatch(/world\.yaml:\d+/)
  const editedAt = performance.now()
  game.edit('world.yaml', ['[0, 1, oops]', '[3, 1, -9]'])
  game.edit(
    'src/behaviours.ts',
    ['version: 1,', "version: 2,\n  drives: ['text'],"],
    ['{ restsUntil: number }', '{ restsUntil: number; mood: string }'],
    ['restsUntil: 0', "restsUntil: 0, mood: 'hungry'"],
    ['state } = self', 'state } = self\n    self.set({ text: state.mood })']
  )
  const isChanged = () => peer.object('north-wall')!.position[0] === 3 && peer.object('ghost')!.props.text === 'hungry'
  for (const page of pages) await page.waitForFunction(isChanged, undefined, { polling: 50 })
  console.log(`Both pages had the wall and the new field after ${Math.round(performance.now() - editedAt)} ms.`)
  expect([loads, await scores()]).toEqual([0, before])
  await ann.reload()
  await expect.poll(() => ann.textContent('#scores')).toContain(`You: ${Number(before[0])}`)
  for (const page of pages) await page.close()
  await dev.stop('SIGTERM')

  appendFileSync(join(game.folder, 'world.yaml'), HILL.replace('# ', ''))
  appendFileSync(join(game.folder, 'src/behaviours.ts'), RULE)
  appendFileSync(join(game.folder, 'src/game.test.ts'), RULE_TEST)
  const tests = new Running(['node_modules/vitest/vitest.mjs', 'run', '--reporter=json'], game.folder)
  expect(await tests.ended, tests.stdout + tests.stderr).toBe(0)
  expect(tests.stdout).toContain('"numPassedTests":3')
  if (!process.env.VORLD_INSTALLED) return

  // With the tests' NODE_ENV, Vite would build for development.
  game.shell('env -u NODE_ENV npm run build')
  const preview = new Running(
    ['node_modules/vite/bin/vite.js', 'preview', '--host', '127.0.0.1', '--port', port],
    game.folder
  )
  await preview.printed(/Local/)
  await ann
    .context()
    .newPage()
    .then(async page => {
      await page.goto(url)
      await expect.poll(() => page.textContent('aside')).toMatch(/^\s*You: 0\s*$/)
    })
})
