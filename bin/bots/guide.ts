// Answers in chat, and leads whoever asks to one of the scene's places.
import { setTimeout as delay } from 'node:timers/promises'
import { createBot, type Peer, type Sender, type Vector3 } from '../../src/index.js'
import { metresBetween, onAddressed, say } from './talk.js'
import { namedIn } from './words.js'

/** The guide walks this far, then waits until its guest is within this distance. */
const STRETCH_METRES = 15
const PATIENCE_MS = 20_000
const LINGER_MS = 8000
const TOPICS: Array<[word: RegExp, advice: string]> = [
  [/^(build|building|model)$/, 'Open Build to place things, or drop a model file on the page.'],
  [/^(voice|talk|talking|microphone)$/, 'Open People to switch your microphone on.'],
  [/^(trade|trader|trading|shell|buy|buying)$/, 'Greet the trader, who has shells for every newcomer.']
]

const adviceOn = (words: string[]): string | undefined =>
  TOPICS.find(([topic]) => words.some(word => topic.test(word)))?.[1]

export function placesOf(peer: Peer): Array<[name: string, position: Vector3]> {
  return Object.entries(peer.object('places')?.props ?? {}).filter(
    (place): place is [string, Vector3] =>
      Array.isArray(place[1]) && place[1].length === 3 && place[1].every(Number.isFinite)
  )
}

export function beGuide(peer: Peer): void {
  const bot = createBot(peer)
  const home = peer.avatar.position
  let tours = 0
  let guided: Sender | undefined

  async function awaitGuest(id: string): Promise<boolean> {
    for (let waitedMs = 0; waitedMs < PATIENCE_MS; waitedMs += 500) {
      const guest = peer.look({ objects: false }).peers.find(avatar => avatar.id === id)
      if (guest && metresBetween(guest.position, peer.avatar.position) < STRETCH_METRES) return true
      await delay(500, undefined, { ref: false })
    }
    return false
  }

  async function lead(guest: Sender, name: string, goal: Vector3): Promise<void> {
    if (guided && guided.id !== guest.id)
      return say(peer, `I am showing ${guided.name} round. Come along, ${guest.name}.`)
    const tour = ++tours
    guided = guest
    say(peer, `Follow me to the ${name}, ${guest.name}.`)
    let outcome = `Here is the ${name}.`
    for (let left; tour === tours && (left = metresBetween(peer.avatar.position, goal)) > 2;) {
      const isMoving = await bot.goTo(goal, { within: Math.max(1, left - STRETCH_METRES) })
      if (isMoving && (await awaitGuest(guest.id))) continue
      outcome = isMoving ? `I have lost you, ${guest.name}. Ask me again.` : `Something is in my way to the ${name}.`
      break
    }
    if (tour !== tours) return
    guided = undefined
    say(peer, outcome)
    await delay(LINGER_MS, undefined, { ref: false })
    if (tour === tours) await bot.goTo(home)
  }

  const placeNames = (): string[] => placesOf(peer).map(([name]) => name)

  onAddressed(peer, {
    name: 'guide',
    isReply: words => (placeNames().length > 0 ? namedIn(words, placeNames()) : adviceOn(words)) !== undefined,
    answer(from, words) {
      const names = placeNames()
      const wanted = namedIn(words, names)
      const place = placesOf(peer).find(([name]) => name === wanted)
      const offer = names.length > 0 ? `Where to? ${names.join(', ')}` : 'Ask me about building, voice or trade.'
      if (place) void lead(from, ...place)
      else say(peer, adviceOn(words) ?? `Hello, ${from.name}! ${offer}`)
    }
  })
}
