// Runs the code in the manual. That of scenes and behaviours has a test of its own.
import { readdirSync, readFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT, Running, scratchFolder } from './processes.js'
import { startPeer } from './rpc-peer.js'

const blocksOf = (page: string): string[] =>
  [...readFileSync(join(ROOT, page), 'utf8').matchAll(/^```js\n([^]*?)^```/gm)].map(([, code]) => code)

/** In a project of its own, which has Vorld installed. */
function run(parts: string[], ...args: string[]): Running {
  const folder = scratchFolder()
  mkdirSync(join(folder, 'node_modules'))
  symlinkSync(ROOT, join(folder, 'node_modules/vorld'), 'junction')
  writeFileSync(join(folder, 'main.mjs'), parts.join('\n'))
  return new Running(['main.mjs', ...args], folder)
}

test('in the tutorial, the rival scores', async () => {
  const [world, gems, scores, rival] = blocksOf('docs/tutorial.md')
  const hunt = run([world, gems, scores])
  const link = (await hunt.printed(/http:\S+\n/)).trim()
  const player = run([rival], link)
  const watcher = await startPeer(['--join', link, '--at', '40,0,0'])
  await expect.poll(async () => JSON.stringify(await watcher.call('look'))).toMatch(/"text":"Rival: [1-9]/)
  expect(hunt.stderr + player.stderr).toBe('')
})

test.each(['README.md', 'docs/worlds.md'])('the peer in %s greets a neighbour', async page => {
  const host = await startPeer(['--name', 'Host'])
  await host.call('subscribe', { events: ['chat'] })
  run(blocksOf(page), host.ready.invite)
  expect(await host.printed(/"text":"[^"]*"/)).toContain('Hello, Host!')
})

test("the library's two peers talk, and share a lamp", async () => {
  const example = run([...blocksOf('docs/api.md'), 'setInterval(() => (lamp.props.lit = !lamp.props.lit), 500)'])
  await example.printed(/Guest: Hello, Host!/)
  await example.printed(/lamp \[ 'lit' \]/)
})

/** What the fragments take for granted, and what must hold after each. */
const SETTING = `import { enterWorld, importModel } from 'vorld'
  const peer = await enterWorld({})
  const [vorld, seller] = [peer, (await enterWorld({ invite: peer.invite })).id]
  await peer.transact(transaction => transaction.issue('coins', 5))
  const oldSword = await peer.spawn()
  const objBytes = Buffer.from('mtllib statue.mtl\\nv 0 0 0\\nv 1 0 0\\nv 0 2 0\\nf 1 2 3')
  const mtlBytes = Buffer.from('newmtl stone')`
const FRAGMENTS = {
  'objects.md': 'lamp.props.lit',
  'transactions.md': 'left === 2',
  'models.md': '(await peer.readAsset(id)).length > 0',
  'browser.md': "await new Promise(seen => vorld.on('add', ({ shape }) => shape === 'sphere' && seen(true)))"
}

test('the fragments do what they say', async () => {
  const parts = Object.entries(FRAGMENTS).map(
    ([page, claim]) => `{ ${blocksOf(`docs/${page}`).join('\n')}\nconsole.log('${page}', ${claim}) }`
  )
  const example = run([SETTING, ...parts, 'process.exit()'])
  expect(await example.ended, example.stderr).toBe(0)
  expect(example.stdout.trimEnd().split('\n')).toEqual(Object.keys(FRAGMENTS).map(page => `${page} true`))
})

test('no other page has code', () => {
  const tried = ['api.md', 'behaviours.md', 'tutorial.md', 'worlds.md', ...Object.keys(FRAGMENTS)]
  const pages = readdirSync(join(ROOT, 'docs')).filter(
    page => page.endsWith('.md') && blocksOf(`docs/${page}`).length > 0
  )
  expect(pages.sort()).toEqual(tried.sort())
})
