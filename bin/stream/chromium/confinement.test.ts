// The page's tab as a viewer gets it, but with a script in it, which no viewer has.
import { lookup } from 'node:dns'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { findChromium } from '../../../scripts/chromium.js'
import { startPeer } from '../../../test/rpc-peer.js'
import { InputReplay } from '../input.js'
import { Chromium } from './launch.js'
import { PAGE_ORIGINS, startProxy } from './proxy.js'
import { openWorld } from './tabs.js'

const SIZE = { width: 320, height: 180 }

test("nothing in the page's tab reaches the browser, the disk or another port", async () => {
  const host = await startPeer([])
  let knocks = 0
  const other = createServer().on('connection', socket => (knocks++, socket.destroy()))
  await once(other.listen(0, '127.0.0.1'), 'listening')
  const elsewhere = `127.0.0.1:${other.address().port}`
  const proxy = await startProxy(async (_, port) =>
    port === Number(new URL(host.ready.url).port) ? lookup : undefined
  )
  const chromium = new Chromium({ path: findChromium(), hasSandbox: process.getuid?.() !== 0 }, proxy.port)
  onTestFinished(() => (other.close(), proxy.close(), chromium.stop()))

  const reports = []
  const url = new URL(`${PAGE_ORIGINS.private}/#${host.ready.invite}`)
  const visit = { url, address: 'https://town.test/', size: SIZE, hasTouch: false }
  const tab = await openWorld(chromium.devTools, visit, ({ type }) => reports.push(type))
  await expect.poll(() => reports).toContain('entered')
  const run = async code => {
    const expression = `Promise.resolve({ then: go => go(${code}) }).catch(({ name }) => name)`
    const options = { userGesture: true, awaitPromise: true, returnByValue: true }
    return (await tab.send('Runtime.evaluate', { expression, ...options })).result.value
  }
  // Drawing in software would take most of the time.
  await run('(window.stayed = true, requestAnimationFrame = () => {})')

  // A new field belongs here only if it takes no address and no file. Otherwise it is data-local.
  const fields = await run(`[...document.querySelectorAll('input, textarea')]
    .filter(field => !field.readOnly && !field.closest('[data-local]') && /^(text|textarea|url|search)$/.test(field.type))
    .map(({ id, name }) => id || name).join(' ')`)
  expect(fields).toBe('name say destination brush-colour colour lettering identity-other')
  expect(await run("getComputedStyle(document.getElementById('codes-form')).display")).toBe('none')
  expect(await run("document.getElementById('invite-open').click() ?? link.value")).toMatch(/^https:..town.test.#vorld/)
  await run("document.getElementById('invite').close()")

  expect(await run('typeof tellCommand')).toBe('undefined')
  expect(await run("open('/')")).toBeNull()
  expect(await run('print() ?? confirm()')).toBe(false)
  expect(await run('navigator.mediaDevices.getUserMedia({ audio: true })')).toBe('NotAllowedError')
  expect(await run('navigator.mediaDevices.getUserMedia({ video: true })')).toBe('NotAllowedError')
  expect(await run('navigator.mediaDevices.getDisplayMedia()')).toBe('NotAllowedError')
  expect(await run("navigator.clipboard.writeText('a')")).toBe('NotAllowedError')
  expect(await run('navigator.clipboard.readText()')).toBe('NotAllowedError')
  expect(await run(`fetch('http://${elsewhere}/')`)).toBe('TypeError')
  await run(`new Promise(end => (new WebSocket('ws://${elsewhere}/').onclose = end)).then(() => {})`)
  const choose = "Object.assign(document.getElementById('import-file'), { oncancel: () => end('cancelled') }).click()"
  expect(await run(`new Promise(end => ${choose})`)).toBe('cancelled')
  const follow = link => run(`Object.assign(document.createElement('a'), ${link}).click()`)
  await follow("{ href: URL.createObjectURL(new Blob(['a'])), download: 'saved.txt' }")
  for (const href of [`http://${elsewhere}/`, `https://${elsewhere}/`, 'http://sender.localhost/', 'chrome://version/'])
    await follow(JSON.stringify({ href }))

  const input = new InputReplay(tab, SIZE, SIZE.width * SIZE.height)
  const take = value => expect(input.take(performance.now(), JSON.stringify(value))).toBeUndefined()
  const press = (key, keyCode, control = false, shift = false) => {
    const code = key.length === 1 ? `Key${key.toUpperCase()}` : key
    for (const isDown of [true, false]) take({ type: 'key', isDown, code, key, keyCode, repeat: false, control, shift })
  }
  const shortcut = (key, shift) => press(key, key.toUpperCase().charCodeAt(0), true, shift)
  for (const key of 'tnopsurjhlw') for (const shift of [false, true]) shortcut(key, shift)
  shortcut('i', true)
  for (const number of [1, 5, 11, 12]) press(`F${number}`, 111 + number)
  press('BrowserBack', 166)
  press('Enter', 13)
  take({ type: 'text', text: 'once' })
  for (const key of 'acvv') shortcut(key)
  press('End', 35)
  take({ type: 'text', text: '.' })
  await expect.poll(() => run('say.value')).toBe('once.')

  expect(await run('stayed')).toBe(true)
  const { targetInfos } = await chromium.devTools.session().send('Target.getTargets', {})
  expect(targetInfos.filter(({ type }) => type === 'page').map(({ title }) => title)).toEqual(['Vorld'])
  expect(readdirSync(chromium.folder, { recursive: true }).join()).not.toContain('saved')
  expect(knocks).toBe(0)
})
