import { execFileSync } from 'node:child_process'
import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { distance, newVisitor, openWorld } from './pages.js'
import { freePort, scratchFolder, vorld } from './processes.js'
import { startPeer } from './rpc-peer.js'
import { openThin, startStream, stateOf, watch } from './streams.js'

const LONG = { tags: ['long'] }

const processesIn = (folder: string): string[] =>
  execFileSync('ps', ['-axww', '-o', 'pid=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter(line => line.includes(folder))
const leftIn = (folder: string) => () => [...readdirSync(folder), ...processesIn(folder)]

/** Of the video's last frame, from 0 to 1. */
const shareOfRed = page => () =>
  page.$eval('video', video => {
    const pen = new OffscreenCanvas(48, 32).getContext('2d')
    pen.drawImage(video, 0, 0, 48, 32)
    const { data } = pen.getImageData(0, 0, 48, 32)
    return data.filter((red, at) => at % 4 === 0 && red > 140 && data[at + 1] + data[at + 2] < 100).length / (48 * 32)
  })

/** Returns a function that gives the loudest that the left and the right have been. */
async function listenTo(page) {
  const peaks = await page.evaluateHandle(() => {
    const audio = new AudioContext()
    const meter = audio.createScriptProcessor(2048, 2, 2)
    const peaks = [0, 0]
    meter.onaudioprocess = ({ inputBuffer }) =>
      peaks.forEach((peak, side) => (peaks[side] = Math.max(peak, ...inputBuffer.getChannelData(side))))
    audio.createMediaStreamSource(document.querySelector('video').srcObject).connect(meter).connect(audio.destination)
    return Object.assign(peaks, { keep: () => meter })
  })
  return () => peaks.evaluate(([left, right]) => [left, right])
}

test('a page without WebGL is led to the stream, rides through the world, and is seen to', async () => {
  const host = await startPeer([])
  await host.call('subscribe', { events: ['chat'] })
  const stream = await startStream(['--join', host.ready.invite, '--port', String(await freePort()), '--viewers', '1'])
  const page = await openWorld(await newVisitor({ hasWebGl: false }), host.ready.url, 'Flat')
  await page.click('#no-webgl a')
  await page.waitForURL(stream.url)
  await expect.poll(stateOf(page)).toBe('playing')
  const sizes = await page.evaluate(() =>
    performance
      .getEntries()
      .flatMap(({ initiatorType, decodedBodySize }) => (initiatorType === 'fetch' ? [] : (decodedBodySize ?? [])))
  )
  expect(sizes.length).toBe(2)
  expect(sizes[0] + sizes[1]).toBeLessThan(20_000)

  const rider = async () => (await host.look()).find(({ name }) => name !== 'Flat')
  const { position: start } = await rider()
  await page.keyboard.down('w')
  await expect.poll(async () => distance((await rider()).position, start)).toBeGreaterThan(5)
  await page.keyboard.up('w')
  await page.keyboard.press('Enter')
  await page.waitForSelector('input:focus')
  await page.keyboard.type('Olé, you')
  await page.keyboard.press('Enter')
  expect(await host.printed(/"text":"[^"]*"/)).toContain('Olé, you')

  expect(await shareOfRed(page)()).toBe(0)
  const { position } = await rider()
  const props = { color: 'red', glow: true }
  await host.call('spawn', { position, shape: 'box', size: [3, 3, 3], props })
  await expect.poll(shareOfRed(page)).toBeGreaterThan(0.01)

  const shape = () => page.$eval('video', video => video.videoWidth / video.videoHeight)
  await expect.poll(shape).toBeCloseTo(1.5, 1)

  await expect.poll(stateOf(await openThin(stream.url))).toMatch(/^This stream is full: it has room for 1 viewer/)
  const apply = (origin, body) => fetch(`${stream.url}viewers`, { method: 'POST', headers: { origin }, body })
  const { origin } = new URL(stream.url)
  expect((await apply(new URL(host.ready.url).origin, '{}')).status).toBe(403)
  expect((await apply(origin, '{"width":')).status).toBe(400)
  expect((await apply(origin, ' '.repeat(40_000))).status).toBe(413)

  expect(processesIn(stream.folder).join()).toMatch(/--remote-debugging-pipe/)
  expect(processesIn(stream.folder).join()).not.toMatch(/--remote-debugging-port|vorld1-/)
  expect(await stream.stop('SIGINT')).toBe(0)
  expect(readdirSync(stream.folder)).toEqual([])
  await expect.poll(leftIn(stream.folder)).toEqual([])
  await expect.poll(stateOf(page)).toBe('The stream has stopped.')
  expect(stream.stderr).toBe('')
})

test('a Chromium that is missing or cannot start is named at once', async () => {
  onTestFinished(() => void vi.unstubAllEnvs())
  const broken = join(scratchFolder(), 'chromium')
  writeFileSync(broken, '#!/bin/sh\necho "[1:FATAL:x.cc] No usable sandbox!" >&2', { mode: 0o755 })
  const run = (named, ...flags) => {
    vi.stubEnv('VORLD_CHROMIUM', named).stubEnv('PATH', '')
    return vorld('stream', '--join', 'unread', ...flags)
  }
  const [missing, failing, asRoot] = await Promise.all([run('', '--no-sandbox'), run(broken, '--no-sandbox'), run('')])
  expect(missing).toMatchObject({ code: 1, stderr: expect.stringMatching(/^vorld: streaming needs Chromium.*\n$/) })
  expect(failing).toMatchObject({ code: 1, stderr: `vorld: ${broken} did not start: No usable sandbox!\n` })
  if (process.getuid?.() === 0)
    expect(asRoot).toMatchObject({ code: 2, stderr: expect.stringMatching(/^vorld: .*--no-sandbox\n$/) })
})

test('a viewer steers by the mouse, and hears a tone from its side', LONG, async () => {
  const host = await startPeer([])
  const page = await watch((await startStream(['--join', host.ready.invite])).url)
  const rider = async () => (await host.look())[0]
  const heading = async () => (({ orientation: [, y, , w] }) => 2 * Math.atan2(y, w))(await rider())
  const before = await heading()
  await page.mouse.move(240, 60)
  await page.mouse.down()
  await page.mouse.move(340, 60, { steps: 4 })
  await page.mouse.up()
  await expect.poll(async () => Math.sin(before - (await heading()))).toBeCloseTo(Math.sin(0.5), 1)
  expect(await page.$eval('video', video => video.muted)).toBe(false)

  const peaks = await listenTo(page)
  const [{ position }, angle] = [await rider(), await heading()]
  const toTheRight = [position[0] + 4 * Math.cos(angle), 1, position[2] - 4 * Math.sin(angle)]
  const behaviours = [{ type: 'sound', seconds: 1, volume: 1 }]
  const { id } = (await host.call('spawn', { position: toTheRight, behaviours })).result
  await expect
    .poll(async () => (await host.call('tell', { id, message: 'play' }), (await peaks())[1]), { interval: 1000 })
    .toBeGreaterThan(0.03)
  const [left, right] = await peaks()
  expect(left).toBeLessThan(right / 2)
})

test('a viewer hears the voice of an ordinary page', LONG, async () => {
  const host = await startPeer([])
  const page = await watch((await startStream(['--join', host.ready.invite])).url)
  await page.keyboard.press('Shift')
  const peaks = await listenTo(page)
  const speaker = await openWorld(await newVisitor({ hasWebGl: false }), host.ready.url)
  await speaker.keyboard.press('p')
  await speaker.selectOption('#microphone', 'open')
  await expect.poll(async () => Math.max(...(await peaks()))).toBeGreaterThan(0.02)
})

test('a phone rides by the stick, types, and turns on its side', LONG, async () => {
  const host = await startPeer([])
  await host.call('subscribe', { events: ['chat'] })
  const { url } = await startStream(['--join', host.ready.invite, '--size', '640x360'])
  const phone = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true }
  // The ordinary page has its controls in the same places.
  const model = await openWorld(await newVisitor({ ...phone, hasWebGl: false }), host.ready.url)
  const middleOf = async id =>
    (box => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 }))(await model.locator(id).boundingBox())
  const [stick, chat] = [await middleOf('#stick'), await middleOf('#say')]
  await model.goto('about:blank')
  await expect.poll(() => host.look()).toEqual([])

  const page = await watch(url, phone)
  const screen = await page.context().newCDPSession(page)
  const touch = (type, ...touchPoints) => screen.send('Input.dispatchTouchEvent', { type, touchPoints })
  const rider = async () => (await host.look())[0]
  const { position: start } = await rider()
  const [thumb, finger] = [
    { id: 0, x: stick.x, y: stick.y - 40 },
    { id: 1, x: 180, y: 250 }
  ]
  await touch('touchStart', thumb)
  await touch('touchStart', thumb, finger)
  await touch('touchEnd', finger)
  await expect.poll(async () => distance((await rider()).position, start)).toBeGreaterThan(15)
  await touch('touchEnd')
  await expect.poll(async () => Math.hypot(...(await rider()).velocity)).toBeLessThan(1)

  await page.touchscreen.tap(chat.x, chat.y)
  await page.fill('.shown input', 'teh 🌊')
  await page.fill('.shown input', 'the 🌊')
  await page.keyboard.press('Enter')
  expect(await host.printed(/"text":"[^"]*"/)).toSatisfy(text => JSON.parse(`{${text}}`).text === 'the 🌊')
  await page.waitForSelector('form', { state: 'hidden' })

  await page.setViewportSize({ width: 640, height: 360 })
  await expect.poll(() => page.$eval('video', video => video.videoWidth / video.videoHeight)).toBeCloseTo(16 / 9, 1)
})

test('viewers are different people, a crash ends only its own, and a killed stream leaves nothing', LONG, async () => {
  const host = await startPeer([])
  const stream = await startStream(['--join', host.ready.invite, '--viewers', '2', '--size', '320x180'])
  const pidsOf = pattern => processesIn(stream.folder).flatMap(line => (pattern.test(line) ? parseInt(line) : []))
  const first = await watch(stream.url)
  const [browser] = pidsOf(/^ *\d+ (?!\/bin\/sh)(?!.*--type=).*--remote-debugging-pipe/)
  const second = await watch(stream.url)
  const people = (await host.look()).map(({ id }) => id.slice(0, 20))
  expect(new Set(people).size).toBe(2)

  process.kill(browser, 'SIGKILL')
  await expect.poll(stateOf(first)).toMatch(/has crashed/)
  await stream.printed(/has gone \(1 of 2\)/)
  await host.call('subscribe', { events: ['chat'] })
  await second.keyboard.press('Enter')
  await second.keyboard.type('here')
  await second.keyboard.press('Enter')
  await host.printed(/"text":"here"/)

  await second.close()
  await stream.printed(/has gone \(0 of 2\)/)
  await expect.poll(leftIn(stream.folder)).toEqual([])
  for (const end of ['renderers', 'stream']) {
    await first.click('button')
    await expect.poll(stateOf(first)).toBe('playing')
    if (end === 'stream') await stream.stop('SIGKILL')
    else for (const pid of pidsOf(/--type=renderer/)) process.kill(pid, 'SIGKILL')
    await expect.poll(stateOf(first)).toMatch(end === 'stream' ? /broke/ : /has crashed/)
    await expect.poll(leftIn(stream.folder)).toEqual([])
  }
})

test('an idle viewer is freed, and so is one whose connection ends while its request stays open', LONG, async () => {
  const host = await startPeer([])
  const brief = await startStream(['--join', host.ready.invite, '--idle', '2'])
  await expect.poll(stateOf(await openThin(brief.url))).toMatch(/you did nothing for 2 seconds/)
  await expect.poll(() => host.look()).toEqual([])

  const stream = await startStream(['--join', host.ready.invite])
  const page = await watch(stream.url)
  await page.evaluate(() => {
    const { prototype } = RTCDataChannel
    prototype.send = function () {
      this.close()
    }
  })
  await page.keyboard.press('w')
  await stream.printed(/has gone \(0 of 4\): The video connection was lost/)
})

test("a private world is streamed only by the viewer's own invite, and a ban ends the visit", LONG, async () => {
  const host = await startPeer(['--private', '--world', 'empty', '--data', scratchFolder()])
  const { url } = await startStream(['--join', host.ready.invite])
  expect((await fetch(`${url}invite`)).status).toBe(404)
  await expect.poll(stateOf(await openThin(url))).toMatch(/^This world is private/)

  const { invite } = (await host.call('createInvite', {})).result
  const page = await watch(`${url}#${invite}`)
  await host.call('decree', { ban: (await host.look())[0].id })
  await expect.poll(stateOf(page)).toMatch(/^You have been put out of this world/)
  // The ban has revoked the viewer's invite, while the stream's own is still good.
  await page.click('button')
  await expect.poll(stateOf(page)).toMatch(/^This invite or code is not valid/)
  await watch(`${url}#${host.ready.invite}`)
})
