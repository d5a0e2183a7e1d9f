import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import type { Avatar, Json } from '../../src/browser.js'
import { disownTraits, followTrait, localTrait } from './traits.js'

const ANN = { value: 'Ann', at: 1000 }
const saves = new Map<string, Json>()
let canRead = true

beforeEach(() => {
  saves.clear()
  canRead = true
  vi.useFakeTimers()
})
afterEach(() => {
  vi.useRealTimers()
  vi.unstubAllGlobals()
})

const ofOldVersion = (name: string): Map<string, string> => new Map([['vorld.1.name', name]])

async function visit(browser: Map<string, string>, fallback = 'Swift Otter') {
  vi.stubGlobal('localStorage', {
    getItem: (item: string) => browser.get(item) ?? null,
    setItem: browser.set.bind(browser)
  })
  const avatar = { name: localTrait('name', fallback) } as Avatar
  const peer = {
    avatar,
    save: async (key: string, value: Json) => void saves.set(key, value),
    saved: async (key: string) => (canRead ? (saves.get(key) ?? null) : Promise.reject(new Error('unreachable')))
  }
  const choose = followTrait(peer, 'name', { adopt: name => (avatar.name = name), unsaved() {} })
  await vi.advanceTimersByTimeAsync(0)
  return { avatar, choose }
}

test('a made-up name follows the person, but yields to one chosen under the old version', async () => {
  const fresh = new Map<string, string>()
  await visit(fresh)
  expect((await visit(new Map(), 'Keen Fox')).avatar.name).toBe('Swift Otter')
  expect((await visit(ofOldVersion('Ann'))).avatar.name).toBe('Ann')
  expect((await visit(fresh)).avatar.name).toBe('Ann')
})

test('a stale browser saves nothing while it cannot read, and then takes the saved name', async () => {
  saves.set('name', ANN)
  canRead = false
  const { avatar } = await visit(ofOldVersion('Annie'))
  canRead = true
  await vi.advanceTimersByTimeAsync(2000)
  expect([avatar.name, [...saves]]).toEqual(['Ann', [['name', ANN]]])
})

test('the last choice is saved, and a late answer does not undo it', async () => {
  saves.set('name', ANN)
  canRead = false
  const { avatar, choose } = await visit(new Map())
  for (const name of ['A', 'An', 'Anna']) choose((avatar.name = name))
  canRead = true
  await vi.advanceTimersByTimeAsync(5000)
  expect([avatar.name, saves.get('name')]).toMatchObject(['Anna', { value: 'Anna' }])
})

test('a choice that a closing tab could not save stands at the next visit', async () => {
  const browser = new Map<string, string>()
  const { choose } = await visit(browser)
  for (const name of ['An', 'Anna']) choose(name)
  vi.clearAllTimers()
  expect(saves.get('name')).toMatchObject({ value: 'An' })
  expect([(await visit(browser)).avatar.name, saves.get('name')]).toMatchObject(['Anna', { value: 'Anna' }])
})

test("the name of a browser's last person is not saved as the next one's choice", async () => {
  const browser = ofOldVersion('Bo')
  await visit(browser)
  disownTraits()
  saves.clear()
  await visit(browser)
  expect(saves.has('name')).toBe(false)
})
