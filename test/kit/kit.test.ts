// vorld/three, vorld/react and vorld/voice, in a real page that is not our client.
import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import type { EnterOptions, Peer } from '../../src/api/types.js'
import { enterIn, startChromium } from '../../src/testing/chromium.js'
import { heard, namesSeenBy, startPeer } from '../../src/testing/peers.js'
import { liftModel } from './lift.js'
import type * as Kit from './page.js'

declare const library: typeof Kit
declare global {
  var shown: ReturnType<typeof Kit.startScene>
  /** What the page's hooks have been told. */
  var log: string[]
  var Score: (props: { name: string }) => string
  var Scores: (props: { names: string[] }) => Array<ReturnType<typeof Kit.createElement>>
  var voice: Kit.Voice
  var App: (props: { invite: string }) => ReturnType<typeof Kit.createElement> | string
}

const SLOW = { timeout: 180_000 }
const ENTRY = new URL('page.ts', import.meta.url)

const openPage = async (): Promise<Page> => (await startChromium('http://localhost', ENTRY))()

async function visit(host: Peer, options: EnterOptions = {}): Promise<Page> {
  const page = await openPage()
  await enterIn(page, { invite: host.invite, name: 'Me', at: [0, 0, 0], ...options })
  return page
}

const seenAt = (page: Page, x: number, z: number) =>
  expect.poll(() => page.evaluate(([x, z]) => shown.at(x, z), [x, z]))
const rgb = (...parts: number[]) => parts.map(part => expect.closeTo(part, -1.3))
const SHINY_BLUE = [0, 0, 255].map(part => expect.closeTo(part, -2.1))

test('a scene follows shapes, parts, avatars and models, picks them, and frees them', SLOW, async () => {
  const host = await startPeer({ name: 'H', at: [-6, 1, -6], outfit: 'hue=0' })
  const cart = await host.spawn({ name: 'cart', position: [5, 0.5, 0], props: { color: '#c04020' } })
  await host.spawn({ name: 'load', parent: cart.id, position: [0, 0, 2], shape: 'sphere', props: { glow: true } })
  const page = await visit(host)
  await page.evaluate(() => {
    globalThis.log = []
    globalThis.shown = library.startScene({ onError: error => log.push(String(error)) })
  })
  await seenAt(page, 5, 0.4).toEqual({ name: 'cart', height: expect.closeTo(1), rgb: rgb(0xc0, 0x40, 0x20) })
  await seenAt(page, 0, 0).toMatchObject({ name: 'Me', height: expect.closeTo(1.8) })
  await seenAt(page, -6, -6).toMatchObject({ name: 'H' })
  await page.evaluate(() => peer.setProps({ color: 'lime' }))
  await seenAt(page, 0, 0.1).toMatchObject({ name: 'Me', rgb: rgb(0, 255, 0) })
  await seenAt(page, 5, 2).toMatchObject({ name: 'load' })
  await cart.set({ props: { text: 'Cart' } })
  await seenAt(page, 5, 0.4).toSatisfy(({ name, rgb: [red] }) => name === 'cart' && red < 100)

  await cart.set({ position: [-5, 0.5, 0], scale: 2, props: { color: 'blue', text: undefined } })
  await seenAt(page, -5, 4).toMatchObject({ name: 'load', height: expect.closeTo(1.5, 1) })
  await seenAt(page, -5, 0).toMatchObject({ name: 'cart', rgb: rgb(0, 0, 255) })
  await seenAt(page, 5, 0).toMatchObject({ name: 'ground', height: expect.closeTo(0) })
  await cart.set({ props: { opacity: 0.5 } })
  await seenAt(page, -5, 0).toSatisfy(({ rgb: [, green, blue] }) => green > 60 && blue > 160)
  await cart.remove()
  await seenAt(page, -5, 4).toMatchObject({ name: 'ground' })

  const [still, animated, broken] = [await liftModel(false), await liftModel(true), new Uint8Array(99)].map(
    bytes => host.addAsset(bytes).id
  )
  await host.spawn({ name: 'tile', position: [4, 1, 4], size: [2, 2, 2], props: { model: still } })
  const lift = await host.spawn({ name: 'lift', position: [4, 1, -4], size: [2, 2, 2], props: { model: animated } })
  await host.spawn({ name: 'junk', position: [0, 1, 8], props: { model: broken } })
  await seenAt(page, 4.2, 4.5).toEqual({ name: 'tile', height: expect.closeTo(1), rgb: SHINY_BLUE })
  await seenAt(page, 4.2, -4.5).toMatchObject({ name: 'lift', height: expect.closeTo(1) })
  await lift.set({ props: { clip: 'raised' } })
  await seenAt(page, 4.2, -4.5).toMatchObject({ name: 'lift', height: expect.closeTo(4) })
  host.dress(`model=${still}`)
  await seenAt(page, -6.8, -5.3).toMatchObject({ name: 'H', rgb: SHINY_BLUE })
  await expect.poll(() => page.evaluate(() => log)).toEqual(['Error: A model is not shown: it is no GLB file.'])

  const held = await page.evaluate(() => {
    const { view, renderer, draw } = shown
    const before = { ...renderer.info.memory }
    view.dispose()
    draw()
    return { before, after: renderer.info.memory, programs: renderer.info.programs?.length, parent: view.parent }
  })
  expect(held.before.geometries).toBeGreaterThan(5)
  // three.js keeps one texture of its own for standard materials.
  expect(held).toMatchObject({ after: { geometries: 0, textures: 1 }, programs: 0, parent: null })
})

test('hooks draw things their own way, on hills far from the origin, and through a revision', SLOW, async () => {
  const [x, z] = [900_000, -30]
  const host = await startPeer({ name: 'Host', at: [x - 6, 0, z], world: { scene: { land: 'snow', objects: [] } } })
  const at = (dx: number, dz: number): [number, number, number] => [x + dx, host.groundAt(x + dx, z + dz) + 2, z + dz]
  await host.teleport(at(-6, 0))
  const coins = await Promise.all(
    [3, 6].map(dx => host.spawn({ name: 'coin', position: at(dx, 0), props: { paint: 'red' } }))
  )
  await Promise.all(['secret', 'odd'].map((name, dx) => host.spawn({ name, position: at(3 * dx, 5) })))
  const page = await visit(host, { at: at(0, 0) })
  await page.evaluate(() => {
    const { BoxGeometry, Mesh, MeshBasicMaterial } = library.THREE
    const shape = new BoxGeometry(2, 2, 2)
    globalThis.log = []
    shape.addEventListener('dispose', () => log.push('shape freed'))
    globalThis.shown = library.startScene({
      onError: error => log.push(String(error)),
      object({ name, props }) {
        if (name === 'odd') throw new Error('odd')
        return name === 'secret' ? null : new Mesh(shape, new MeshBasicMaterial({ color: props.paint as string }))
      },
      avatar({ id, name }) {
        if (id === peer.id) return null
        log.push(`made ${name}`)
        const mesh = new Mesh(new BoxGeometry(), new MeshBasicMaterial())
        return {
          mesh,
          update: avatar => mesh.material.color.set(avatar.outfit || 'black'),
          dispose: () => log.push(`${name} gone`)
        }
      }
    })
  })
  await seenAt(page, 3.8, 0).toEqual({ name: 'coin', height: expect.closeTo(at(3, 0)[1] + 1), rgb: [255, 0, 0] })
  await seenAt(page, 3, 5).toMatchObject({ name: 'odd' })
  for (const dz of [0, 5])
    await seenAt(page, 0, dz).toMatchObject({ name: 'ground', height: expect.closeTo(at(0, dz)[1] - 2) })
  await coins[0].set({ props: { paint: 'lime' } })
  await seenAt(page, 3, 0).toMatchObject({ rgb: [0, 255, 0] })
  host.dress('yellow')
  await seenAt(page, -6, 0).toMatchObject({ name: 'Host', rgb: [255, 255, 0] })

  await coins[0].remove()
  await seenAt(page, 3, 0).toMatchObject({ name: 'ground' })
  expect(await page.evaluate(() => log)).toEqual(['Error: odd', 'made Host'])
  await coins[1].remove()
  await seenAt(page, 6, 0).toMatchObject({ name: 'ground' })
  await host.revise({
    scene: { land: 'ocean', objects: [{ name: 'buoy', position: [x, 0, z - 5], props: { paint: 'red' } }] }
  })
  await seenAt(page, 6, 0).toSatisfy(({ height, rgb: [red, , blue] }) => Math.abs(height!) < 0.01 && red < blue / 2)
  await seenAt(page, 0, -5).toMatchObject({ name: 'buoy', rgb: [255, 0, 0] })
  await host.leave()
  await seenAt(page, -6, 0).toMatchObject({ name: 'ground' })
  expect(await page.evaluate(() => log.slice(2))).toEqual(['shape freed', 'Host gone'])
})

test('the ground is drawn as it was shaped and painted, before the view was made or after', SLOW, async () => {
  const host = await startPeer({ at: [0, 0, 30] })
  await host.sculpt({ position: [5, 0, 5], radius: 4, by: -2 })
  const page = await visit(host)
  await expect.poll(() => page.evaluate(() => peer.groundAt(5, 5))).toBe(-2)
  await page.evaluate(() => void (globalThis.shown = library.startScene()))
  await seenAt(page, 6.3, 4.4).toMatchObject({ name: 'ground', height: expect.closeTo(host.groundAt(6.3, 4.4), 3) })
  await host.paint({ position: [-5, 0, 0], radius: 3, color: '#800000' })
  await seenAt(page, -5, 1).toMatchObject({ rgb: [expect.closeTo(122, -1.2), 0, 0] })
  for (const _ of ['paint', 'hollow']) await host.undoStroke()
  await seenAt(page, 5, 5).toMatchObject({ height: expect.closeTo(0) })
  await seenAt(page, -5, 1).toSatisfy(({ rgb: [red, green] }) => green > red)
  expect(await page.evaluate(() => shown.view.ground.children.length)).toBe(0)
})

test('React enters once in StrictMode, renders only what has changed, and leaves', SLOW, async () => {
  const host = await startPeer({ name: 'Host', props: { health: 9 } })
  const lamp = await host.spawn({ name: 'lamp', props: { on: false } })
  const [entered, page] = [heard(host, 'enter'), await openPage()]
  await page.evaluate(invite => {
    const { createElement, useAvatarProps, useAvatars, useEvent, useObjectProps, useObjects, useWorld } = library
    globalThis.log = []
    const parts = Object.entries<(given?: Peer) => unknown>({
      names: given => useAvatars(given).map(({ name }) => name),
      healths: given => useAvatars(given, ({ props }) => ({ health: props.health })),
      own: given => useAvatarProps(given, given?.id),
      lit: given => useObjects(given, ({ props }) => props.on === true).map(({ name }) => name),
      lamp: given => useObjectProps(given, 'lamp'),
      chat: given => useEvent(given, 'chat', ({ text }) => log.push(text))
    }).map(([id, use]) => ({ given }: { given?: Peer }) => {
      log.push(id)
      return createElement('p', { id }, JSON.stringify(use(given)))
    })
    globalThis.App = ({ invite }) => {
      const { peer: given, error } = useWorld({ invite, name: 'Me', data: 'game' })
      if (given) globalThis.peer = given
      return error?.message ?? createElement('div', null, ...parts.map(part => createElement(part, { given })))
    }
    library.render(App, { invite })
  }, host.invite)
  const textOf = (id: string) => expect.poll(() => page.textContent(id))
  const rendered = () => page.evaluate(() => [...new Set(log.splice(0))])
  await textOf('main').toBe('["Host"][{"health":9}]{}[]{"on":false}')
  await expect.poll(() => entered).toHaveLength(1)
  await rendered()

  host.move({ position: [1, 0, 1], velocity: [1, 0, 0] })
  host.setProps({ mood: 'fine' })
  await lamp.set({ position: [2, 0, 2] })
  await page.waitForFunction(() => peer.object('lamp')?.position[0] === 2 && peer.look().peers[0].props.mood)
  await page.evaluate(() => peer.setProps({ team: ['red'] }))
  await textOf('#own').toBe('{"team":["red"]}')
  expect(await rendered()).toEqual(['own'])
  host.setProps({ health: 8 })
  await textOf('#healths').toBe('[{"health":8}]')
  expect(await rendered()).toEqual(['healths'])
  lamp.props.on = true
  await textOf('main').toContain('["lamp"]{"on":true}')
  expect(await rendered()).toEqual(['lit', 'lamp'])
  host.chat('hello')
  await expect.poll(() => page.evaluate(() => log)).toEqual(['hello'])
  await lamp.remove()
  await textOf('main').toMatch(/\[\]$/)

  await page.evaluate(() => library.render(App, { invite: 'nonsense' }))
  await textOf('main').toMatch(/invite/)
  await expect.poll(() => namesSeenBy(host)).toEqual([])
  await page.evaluate(invite => library.render(App, { invite }), host.invite)
  await expect.poll(() => entered.map(({ id }) => id)).toEqual([entered[0].id, entered[0].id])
  await page.evaluate(() => library.render())
  await expect.poll(() => namesSeenBy(host)).toEqual([])
})

test('components follow a distant object until the last of them goes', SLOW, async () => {
  const objects = [{ name: 'board', position: [2000, 0, 0], props: { score: 1 } }]
  const host = await startPeer({ at: [2000, 0, 4], world: { scene: { objects } } })
  const [board, page] = [host.object('board')!, await visit(host)]
  const show = (names: string[]) =>
    page.evaluate(names => {
      globalThis.Score ??= ({ name }) => JSON.stringify(library.useObjectProps(peer, name, { follow: true }) ?? null)
      globalThis.Scores ??= ({ names }) => names.map(name => library.createElement(Score, { key: name, name }))
      library.render(Scores, { names })
    }, names)
  await page.evaluate(() => {
    globalThis.log = []
    for (const event of ['add', 'remove'] as const) peer.on(event, () => log.push(event))
  })
  await show(['board', board.id, 'none'])
  await expect.poll(() => page.textContent('main')).toBe('{"score":1}{"score":1}null')
  await show([board.id])
  await board.set({ props: { score: 2 } })
  await expect.poll(() => page.textContent('main')).toBe('{"score":2}')
  expect(await page.evaluate(() => log)).toEqual(['add'])
  await show([])
  await expect.poll(() => page.evaluate(() => log)).toEqual(['add', 'remove'])
})

test('a voice and a camera reach a page that listens, within its range, and no bot', SLOW, async () => {
  const host = await startPeer()
  const toHost = heard(host, 'message')
  const [ann, bo] = await Promise.all([0, 40].map(x => visit(host, { at: [x, 0, 0] })))
  const [annId, boId] = await Promise.all([ann, bo].map(page => page.evaluate(() => peer.id)))
  await ann.context().grantPermissions(['microphone', 'camera'])
  await ann.evaluate(async () => {
    globalThis.log = []
    globalThis.voice = library.startVoice(peer, { range: 50, onDevice: (...news) => log.push(news.join()) })
    // The second call overtakes the first, while the browser is still asked.
    await Promise.all([voice.setCamera(true), voice.setCamera(false)])
    await voice.setMicrophone(true)
    await voice.setCamera(true)
  })
  await bo.evaluate(() => void (globalThis.voice = library.startVoice(peer, { range: 50 })))
  await bo.mouse.click(1, 1)
  const atBo = () =>
    expect.poll(() =>
      bo.evaluate(id => [voice.speakers, voice.isSpeaking(id), Boolean(voice.videoOf(id)?.videoWidth)], annId)
    )
  await atBo().toEqual([[annId], true, true])
  expect(await ann.evaluate(() => voice.listeners)).toEqual([boId])
  await ann.evaluate(() => void (voice.muted = true))
  await atBo().toEqual([[annId], false, true])
  await expect(ann.evaluate(() => library.startVoice(peer))).rejects.toThrow('has a voice already')

  await ann.evaluate(() => voice.stop())
  await atBo().toEqual([[], false, false])
  expect(await ann.evaluate(() => [log.join(' '), peer.avatar.props])).toEqual([
    'microphone,true camera,true microphone,false camera,false',
    {}
  ])
  await expect(ann.evaluate(() => library.startVoice(peer, { range: -1 }))).rejects.toThrow('The range must be')
  expect(toHost).toEqual([])
})
