// Chromium on one of the lab's hosts, and its pages as members of a world.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import { findChromium, FLAGS } from '../chromium.js'
import { FOLDER } from '../rpc-peers.js'
import { check } from './score.js'

/** Without WebGL, since drawing in software would take the cores that the network's delays need. */
export const LAB_FLAGS = [...FLAGS, '--disable-3d-apis', '--disable-gpu', '--disable-software-rasterizer']

export function startBrowser({ pid = 0, prefix = [] } = {}) {
  const executablePath = join(FOLDER, `chromium${pid}`)
  writeFileSync(executablePath, `#!/bin/sh\nexec ${prefix.join(' ')} '${findChromium()}' "$@"\n`, { mode: 0o755 })
  return chromium.launch({ executablePath, args: LAB_FLAGS })
}

/** The calls that the lab makes of `vorld peer --rpc`, on a page. */
function callOn(page) {
  return (method, params) =>
    page.evaluate(
      async ([method, params]) => {
        const { vorld } = window
        if (method === 'look') return JSON.parse(JSON.stringify(vorld.look()))
        if (method === 'spawn') return { id: (await vorld.spawn(params)).id }
        if (method === 'set') return vorld.object(params.id).set({ props: params.props })
        if (method === 'object') return vorld.object(params.id).toJSON()
        if (method === 'avatar') return vorld.avatar
        return vorld[method](params?.position)
      },
      [method, params]
    )
}

export async function memberOf(page) {
  page.on('pageerror', error => check(false, `a page threw: ${error.stack}`))
  await page
    .waitForFunction(() => window.vorld, null, { timeout: 60_000, polling: 200 })
    .catch(async () => {
      throw new Error(`a page did not get in: ${await page.innerText('#door')}`)
    })
  return { page, id: await page.evaluate(() => window.vorld.id), call: callOn(page) }
}

/** A new visitor, with storage of its own. */
export async function visit(browser, url, options = {}) {
  const page = await (
    await browser.newContext({ viewport: { width: 320, height: 240 }, permissions: ['microphone'], ...options })
  ).newPage()
  await page.goto(url, { timeout: 120_000 })
  return memberOf(page)
}

export function withIce(url, servers) {
  return Object.assign(new URL(url), { search: new URLSearchParams(servers.map(server => ['ice', server])).toString() })
    .href
}
