// Runs the manual's programs and commands, as its pages give them. Scenes and behaviours have a test of their own.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT, Running, scratchFolder, VORLD } from './processes.js'
import { startPeer } from './rpc-peer.js'

const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8')
const pagesIn = (folder: string): string[] => readdirSync(join(ROOT, folder)).map(name => `${folder}/${name}`)

const blocksOf = (page: string, language = 'js'): string[] =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(([, code]) => code)

/** The arguments of each `npx vorld` in a page's shell blocks. */
const commandsOf = (page: string): string[][] =>
  blocksOf(page, 'sh').flatMap(block =>
    [...block.matchAll(/^npx vorld ([^#\n]+)/gm)].map(([, line]) => line.trim().split(' '))
  )

/** A reader's own project, which has Vorld installed. */
class Project {
  readonly folder = scratchFolder()

  constructor(files: Record<string, string> = {}) {
    mkdirSync(join(this.folder, 'node_modules'))
    symlinkSync(ROOT, join(this.folder, 'node_modules/vorld'), 'junction')
    for (const [name, text] of Object.entries(files)) writeFileSync(join(this.folder, name), text)
  }

  node(blocks: string[], ...args: string[]): Running {
    writeFileSync(join(this.folder, 'main.mjs'), blocks.join('\n'))
    return new Running(['main.mjs', ...args], this.folder)
  }

  vorld(command: string[], link = ''): Running {
    return new Running([VORLD, ...command.map(word => (word === 'LINK' ? link : word))], this.folder)
  }
}

const linkOf = async (peer: Running): Promise<string> => (await peer.printed(/http:\S+\n/)).trim()

async function outputOf(running: Running): Promise<string> {
  expect(await running.ended, running.stderr).toBe(0)
  return running.stdout
}

test("the README's peer greets a neighbour", async () => {
  const host = await startPeer(['--name', 'Host'])
  await host.call('subscribe', { events: ['chat'] })
  new Project().node(blocksOf('README.md'), host.ready.invite)
  expect(await host.printed(/"text":"[^"]*"/)).toContain('Hello, Host!')
})

test('in the first world, the rival scores', async () => {
  const [world, gems, scores, rival] = blocksOf('docs/guides/first-world.md')
  const hunt = new Project().node([world, gems, scores])
  const link = await linkOf(hunt)
  const player = new Project().node([rival], link)
  const watcher = await startPeer(['--join', link, '--at', '40,0,0'])
  await expect.poll(async () => JSON.stringify(await watcher.call('look'))).toMatch(/"text":"Rival: [1-9]/)
  expect(hunt.stderr + player.stderr).toBe('')
})

test("a guest edits the host's lamp, and steps its behaviour", async () => {
  const program = new Project().node(blocksOf('docs/guides/objects-and-behaviours.md'))
  await program.printed(/Hello green/)
  expect(program.stderr).toBe('')
})

test('the recipes hurt, capture, rank and talk', async () => {
  expect(await outputOf(new Project().node(blocksOf('docs/guides/recipes.md')))).toBe(
    'Hello, Bo. Before you I met nobody.\n'
  )
})

test('the sword is sold once, and progress is saved', async () => {
  const program = new Project().node(blocksOf('docs/guides/trading-and-saving.md'))
  expect(await outputOf(program)).toBe('Sold\nBo has the sword and 2 coins\nA second time: taken\nLevel 1 done: true\n')
})

test("a game's test runs in virtual time", async () => {
  expect(await outputOf(new Project().node(blocksOf('docs/guides/testing.md')))).toBe('Level 2, with 1 point\n')
})

test('the scene is checked and founded, and gets a model', async () => {
  const page = 'docs/guides/scenes-and-models.md'
  const statue = 'v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3'
  const project = new Project({ 'door.yaml': blocksOf(page, 'yaml')[0], 'statue.obj': statue })
  const [check, peer] = commandsOf(page).map(command => project.vorld(command))
  expect(await outputOf(check)).toContain('door')
  const link = await linkOf(peer)
  await outputOf(project.node(blocksOf(page), link))
  const visitor = await startPeer(['--join', link])
  await expect.poll(async () => JSON.stringify(await visitor.call('look'))).toMatch(/"model":"\w+"/)
})

// A restore and a recovery wait many seconds for absent peers, so those commands are left to their own tests.
test('the host is backed up, and gets two more voters', async () => {
  const page = 'docs/guides/hosting.md'
  const project = new Project()
  const [start, saveIdentity, saveWorld] = commandsOf(page)
  const host = project.vorld(start)
  const link = await linkOf(host)
  await Promise.all([saveIdentity, saveWorld].map(command => outputOf(project.vorld(command, link))))
  expect(readdirSync(project.folder)).toEqual(expect.arrayContaining(['founder.txt', 'town.vorld']))
  await host.stop('SIGINT')
  await project.node(blocksOf(page)).printed(/Three keepers vote/)
})

test('a site is written, and a code lets a guest in', async () => {
  const page = 'docs/guides/static-site.md'
  const project = new Project()
  await outputOf(project.vorld(commandsOf(page)[0]))
  expect(readdirSync(join(project.folder, 'public'))).toEqual(expect.arrayContaining(['index.html', 'world.json']))
  await project.node(blocksOf(page)).printed(/Bo has come/)
})

test("the doctor's verdict is one that the guide explains", async () => {
  const page = 'docs/guides/internet.md'
  const { verdict } = JSON.parse(await outputOf(new Project().vorld(commandsOf(page)[0])))
  expect(read(page)).toContain(`| \`${verdict}\` | It listens on loopback. |`)
})

test("a run, a sweep and the reader's own protocol give figures", async () => {
  const page = 'docs/guides/experiments.md'
  const project = new Project({ 'loss.yaml': blocksOf(page, 'yaml')[0], 'hub.mjs': blocksOf(page)[0] })
  const [run, sweep, own] = commandsOf(page).map(command => project.vorld([...command, '--json']))
  for (const running of [run, own]) {
    const { consistency } = JSON.parse(await outputOf(running))
    expect(consistency.recall).toBeGreaterThan(0.9)
  }
  await outputOf(sweep)
  expect(existsSync(join(project.folder, 'results/report.html'))).toBe(true)
  expect(Number(await outputOf(project.node([blocksOf(page)[1]])))).toBeGreaterThan(0.9)
})

test('each command in the guides has the flags that it is given', () => {
  const usages = read('test/promises/commands.txt').split(/^vorld /m)
  for (const command of pagesIn('docs/guides').flatMap(commandsOf)) {
    const name = command.slice(0, ['identity', 'members'].includes(command[0]) ? 2 : 1).join(' ')
    const known = usages.find(usage => usage.startsWith(`${name} [`))?.split(/\s+/)
    expect(known, name).toEqual(expect.arrayContaining(command.filter(word => word.startsWith('--'))))
  }
})

test('the reference names each error code, and each method of JSON-RPC', () => {
  const codes = read('test/promises/library.txt').match(/type VorldErrorCode =[^;]*/)![0]
  for (const [, code] of codes.matchAll(/'(.*?)'/g)) expect(read('docs/reference/api.md')).toContain(`\`${code}\``)
  for (const method of read('test/promises/methods.txt').trimEnd().split('\n'))
    expect(read('docs/reference/command-line.md')).toContain(`\`${method}\``)
})

test('no other page has a program', () => {
  const pages = ['docs/guides', 'docs/reference', 'docs/internals'].flatMap(pagesIn)
  const tried =
    'experiments first-world hosting objects-and-behaviours recipes scenes-and-models static-site testing trading-and-saving'
  expect(pages.filter(page => blocksOf(page).length > 0)).toEqual(
    tried.split(' ').map(name => `docs/guides/${name}.md`)
  )
})
