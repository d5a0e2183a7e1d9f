// Chromium on one of the lab's hosts, and its pages as members of a world.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Browser, BrowserContextOptions, Page } from 'playwright-core'
import { findChromium, FLAGS } from '../../scripts/chromium.js'
import { ROOT } from '../../scripts/run.js'
import type { ObjectOptions } from '../../src/index.js'
import { launchBrowser } from '../bench/harness/browser.js'
import { trustedCertificate } from '../bench/harness/certificates.js'
import { FOLDER, type Call } from '../bench/harness/rpc-peers.js'
import { check } from './score.js'

export type Tab = { page: Page; id: string; call: Call }

/** Without WebGL, since drawing in software would take the cores that the network's delays need. */
export const LAB_FLAGS = [...FLAGS, '--disable-3d-apis', '--disable-gpu', '--disable-software-rasterizer']
const SMALL = { viewport: { width: 320, height: 240 }, permissions: ['microphone'] }
let scripts = 0

/** A script that runs `program` on that host. */
export function programOn({ prefix }: { prefix: string[] }, program: string): string {
  const script = join(FOLDER, `program${scripts++}`)
  writeFileSync(script, `#!/bin/sh\nexec ${prefix.join(' ')} '${program}' "$@"\n`, { mode: 0o755 })
  return script
}

export function startBrowser(host: { prefix: string[] } = { prefix: [] }, flags: string[] = []): Promise<Browser> {
  return launchBrowser(programOn(host, findChromium()), [...LAB_FLAGS, ...flags])
}

/** Serves a folder, by default the built page, on HTTPS to a browser that has `TRUST_TEST_KEY`. Returns its URL. */
export async function startStaticHost(
  { prefix, ip }: { prefix: string[]; ip: string },
  folder = join(ROOT, 'dist/client'),
  certificate?: object
): Promise<string> {
  const serving = `const { servePage } = await import(${JSON.stringify(join(ROOT, 'dist/src/platform/node/page.js'))})
    const { createServer } = await import('node:https')
    createServer(${JSON.stringify(certificate ?? (await trustedCertificate(ip)))}, servePage(${JSON.stringify(folder)}, () => undefined)).listen(443, console.log)`
  const [command, ...args] = [...prefix, process.execPath, '--input-type=module', '-e', serving]
  await once(spawn(command, args, { stdio: ['ignore', 'pipe', 'inherit'] }).stdout, 'data')
  return `https://${ip}/`
}

/** Runs in the page: the calls that the lab makes of `vorld peer --rpc`. */
async function answer({
  method,
  params
}: {
  method: string
  params: ObjectOptions & { id: string }
}): Promise<unknown> {
  const { vorld } = window
  if (method === 'look') return JSON.parse(JSON.stringify(vorld.look()))
  if (method === 'spawn') return { id: (await vorld.spawn(params)).id }
  if (method === 'set') return vorld.object(params.id)!.set({ props: params.props })
  if (method === 'object') return JSON.parse(JSON.stringify(vorld.object(params.id)!))
  if (method === 'teleport') return vorld.teleport(params.position!)
  return method === 'avatar' ? vorld.avatar : vorld.stats()
}

export async function memberOf(page: Page): Promise<Tab> {
  page.on('pageerror', error => check(false, `a page threw: ${error.stack}`))
  await page
    .waitForFunction(() => window.vorld, null, { timeout: 60_000, polling: 200 })
    .catch(async () => {
      throw new Error(`a page did not get in: ${await page.innerText('#door')}`)
    })
  const call: Call = (method, params) => page.evaluate(answer, { method, params } as never) as never
  return { page, id: await page.evaluate(() => window.vorld.id), call }
}

/** A new visitor, with storage of its own. */
export async function visit(
  browser: Browser,
  url: string,
  options: BrowserContextOptions = {},
  open = (page: Page, link: string): Promise<unknown> => page.goto(link, { timeout: 120_000 })
): Promise<Tab> {
  const page = await browser.newPage({ ...SMALL, ...options })
  await open(page, url)
  return memberOf(page)
}
