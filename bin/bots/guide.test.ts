import { expect, test } from 'vitest'
import { createBot } from '../../src/index.js'
import { heard, startPeer } from '../../src/testing/peers.js'
import { beGuide } from './guide.js'
import { metresBetween } from './talk.js'
import { namedIn, wordsOf } from './words.js'

test.each([
  ['guide, please bring me to the forum', 'forum'],
  ['The RING!', 'token ring'],
  ['what do you call the forum?', 'forum'],
  ['from the forum to the token-ring', 'token ring'],
  ['the workshops', 'workshop'],
  ['to the inn', 'inn'],
  ['the aircraft is boring', undefined]
])('"%s" names %s', (line, place) => {
  const places = ['token ring', 'call stack', 'forum', 'workshop', 'raft', 'inn', 'the old mill']
  expect(namedIn(wordsOf(line), places)).toBe(place)
})

test('the guide takes a reply from afar, and leads out of one hall into another', { tags: 'long' }, async () => {
  const guide = await startPeer({ world: { scene: 'ocean' }, name: 'Guide (bot)', at: [0, 0, -42] })
  const guest = await startPeer({ invite: guide.invite, name: 'Ann', at: [0, 0, -35] })
  beGuide(guide)
  const lines = heard(guest, 'chat')
  const last = (): string | undefined => lines.at(-1)?.text
  await expect.poll(() => [guide, guest].map(peer => peer.look().peers.length)).toEqual([1, 1])
  guest.chat('guide')
  await expect.poll(last).toContain('Where to?')
  guest.chat('nice weather')
  guest.chat('forum')
  await expect.poll(last).toContain('Follow me to the forum')
  const follower = createBot(guest)
  await follower.goTo([0, 0, -54])
  await expect.poll(last).toBe('Here is the forum.')
  expect(lines).toHaveLength(3)

  guest.chat('guide token ring')
  expect(await follower.goTo([-31, 0, -29], { within: 3 })).toBe(true)
  await expect.poll(last).toBe('Here is the token ring.')
  expect(metresBetween(guide.avatar.position, [-31, 0, -29])).toBeLessThan(2.5)
})
