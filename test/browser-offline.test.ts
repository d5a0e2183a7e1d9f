// The shipped page, copied to folders of a static host that changes, hangs and goes.
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { basename, extname, join } from 'node:path'
import type { Page } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import { startPeer } from '../src/testing/peers.js'
import { entered, newVisitor, openWorld } from './pages.js'
import { ROOT } from './processes.js'

type Site = Map<string, string | Buffer>

const CLIENT = join(ROOT, 'dist/client')
const ASSETS = readdirSync(join(CLIENT, 'assets')).flatMap(name => (/\.(br|gz)$/.test(name) ? [] : `assets/${name}`))
const [ENTRY, LAZY, PHYSICS] = [/index-.*\.js/, /worlds-.*\.js/, /engine-.*\.js/].map(name =>
  ASSETS.find(path => name.test(path))!
)
const TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' }

const built = (): Site =>
  new Map(['index.html', 'sw.js', ...ASSETS].map(path => [path, readFileSync(join(CLIENT, path))]))
/** Of another world than the invite's, so the page reads no more of it. */
const worldFile = (version: number): string => JSON.stringify({ format: 1, world: 'another', version })
const hashOf = (content: string | Buffer): string => createHash('sha384').update(content).digest('base64')

/** As another build would be: a lazy chunk, the script and all that import them have new names, and hashes follow. */
function nextVersion(): Site {
  const [before, site] = [built(), built()]
  const replace = (from: string, to: string): void => {
    for (const [path, content] of site) if (content.includes(from)) site.set(path, String(content).replaceAll(from, to))
  }
  const changed = new Set([ENTRY, LAZY])
  for (const path of changed)
    for (const importer of ASSETS) if (before.get(importer)!.includes(basename(path))) changed.add(importer)
  for (const path of changed) {
    site.set(path.replace('.js', '2.js'), site.get(path)!)
    site.delete(path)
    replace(path.slice('assets/'.length), path.slice('assets/'.length).replace('.js', '2.js'))
  }
  const [page, worker] = ['index.html', 'sw.js']
  const rehash = (old: string | Buffer, now: string | Buffer): void => {
    for (const path of [page, worker]) site.set(path, String(site.get(path)).replaceAll(hashOf(old), hashOf(now)))
  }
  const mapIn = (files: Site): string => /importmap">([^<]*)/.exec(String(files.get(page)))![1]
  for (const path of ASSETS) rehash(before.get(path)!, site.get(path) ?? site.get(path.replace('.js', '2.js'))!)
  rehash(mapIn(before), mapIn(site))
  rehash(before.get(page)!, site.get(page)!)
  return site
}

async function startHost(sites: Record<string, Site>) {
  const host = { sites, state: 'up' as 'up' | 'hanging' | 'gone', asked: [] as string[], origin: '' }
  const server = createServer(({ url = '', socket }, response) => {
    host.asked.push(url)
    if (host.state === 'gone') socket.destroy()
    if (host.state !== 'up') return
    const [, folder, path] = /^\/([^/]*)\/?(.*)/.exec(url.replace(/\/$/, '/index.html'))!
    const content = host.sites[folder]?.get(path)
    const headers = { 'content-type': TYPES[extname(path)] ?? 'application/octet-stream', 'cache-control': 'no-store' }
    response.writeHead(content ? 200 : 404, headers).end(content)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  host.origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return Object.assign(host, { hangUp: () => server.closeAllConnections() })
}

const fetched = (page: Page, path: string): Promise<string> =>
  page.evaluate(path => fetch(path).then(response => response.text(), String), path)
const scriptOf = (page: Page): Promise<string | null> => page.getAttribute('script[type=module]', 'src')
/** As text, which the test runner would otherwise rewrite. */
const imports = (page: Page, path: string): Promise<boolean> =>
  page.evaluate(`import('./${path}').then(() => true, () => false)`)
const isCached = (page: Page, path: string): Promise<boolean> =>
  page.evaluate(async path => (await caches.match(path)) !== undefined, path)
const isControlled = (page: Page): Promise<boolean> => page.evaluate(() => navigator.serviceWorker.controller !== null)

test(
  'after one visit the page loads with its host hanging or gone, and takes a new version whole',
  { tags: 'long' },
  async () => {
    const { invite } = await startPeer()
    const extras = { 'models/a': 'model', invite: 'an invite' }
    const host = await startHost({ a: new Map([...built(), ...Object.entries(extras)]), b: built() })
    const visitor = await newVisitor({ hasWebGl: false })
    const old = await visitor.newPage()
    await old.goto(`${host.origin}/a/#no-invite`)
    await old.waitForSelector('#door-form')
    expect(await fetched(old, 'models/a')).toBe('model')
    expect(host.asked.filter(url => url.endsWith('sw.js') || url.endsWith(PHYSICS))).toEqual([])
    host.sites.a.set('world.json', worldFile(1))
    await old.fill('#door-invite', invite)
    await old.keyboard.press('Enter')
    await expect.poll(() => isControlled(old)).toBe(true)
    await expect.poll(() => isCached(old, 'models/a')).toBe(true)
    expect(await fetched(old, 'invite')).toBe('an invite')
    const neighbour = await openWorld(visitor, `${host.origin}/b/#${invite}`)
    await expect.poll(() => isControlled(neighbour)).toBe(true)
    await neighbour.goto('about:blank')

    host.state = 'hanging'
    const [world, page] = await Promise.all([
      fetched(old, 'world.json'),
      openWorld(visitor, `${host.origin}/a/#${invite}`)
    ])
    expect(world).toBe(worldFile(1))

    host.sites.a = nextVersion().set('world.json', worldFile(2))
    await old.evaluate(() =>
      navigator.serviceWorker.addEventListener('controllerchange', () => (document.title = 'replaced'))
    )
    host.state = 'up'
    host.hangUp()
    await page.reload()
    await entered(page)
    expect(await scriptOf(page)).toBe(`./${ENTRY.replace('.js', '2.js')}`)
    await expect.poll(() => fetched(page, 'world.json')).toBe(worldFile(2))
    await expect.poll(() => old.title()).toBe('replaced')

    host.state = 'gone'
    expect(await imports(old, LAZY)).toBe(true)
    await page.reload()
    await entered(page)
    expect(await scriptOf(page)).toMatch(/2\.js$/)
    expect(await imports(page, PHYSICS.replace('.js', '2.js'))).toBe(true)
    const answers = await Promise.all(['world.json', 'models/a', 'invite'].map(path => fetched(page, path)))
    expect(answers).toEqual([worldFile(2), 'model', expect.stringContaining('Failed to fetch')])
    await neighbour.goto(`${host.origin}/b/index.html`)
    await neighbour.waitForSelector('#door-form')
    expect(await scriptOf(neighbour)).toBe(`./${ENTRY}`)
  }
)

test("a peer's plain address stays plain, and reopens its world when that peer has gone", async () => {
  const host = await startPeer()
  const address = new URL('/', host.url).href
  const page = await openWorld(await newVisitor({ hasWebGl: false }), address)
  await expect.poll(() => isControlled(page)).toBe(true)
  await host.leave()
  await page.reload()
  await entered(page)
  expect([page.url(), await page.evaluate(() => window.vorld.world.id)]).toEqual([address, host.world.id])
})

test('a file that was altered on the host is neither run nor cached', async () => {
  const { invite } = await startPeer()
  const altered = (path: string): Site => built().set(path, `${String(built().get(path))}\n// altered`)
  const host = await startHost({ a: altered(ENTRY) })
  const page = await (await newVisitor({ hasWebGl: false })).newPage()
  await page.goto(`${host.origin}/a/#${invite}`)
  await expect.poll(() => page.innerText('#door')).toMatch(/did not load[^]*altered/)

  host.sites.a = altered(LAZY)
  await page.reload()
  await entered(page)
  const hasFailed = async (): Promise<boolean> =>
    host.asked.includes(`/a/${LAZY}`) &&
    !(await page.evaluate(async () => Boolean((await navigator.serviceWorker.getRegistration())?.installing)))
  await expect.poll(hasFailed).toBe(true)
  expect([await imports(page, LAZY), await isCached(page, LAZY), await isControlled(page)]).toEqual([
    false,
    false,
    false
  ])

  host.sites.a = built()
  await page.reload()
  await expect.poll(() => isControlled(page)).toBe(true)
  host.sites.a = altered('index.html')
  await page.reload()
  expect(await page.content()).not.toContain('// altered')
})
