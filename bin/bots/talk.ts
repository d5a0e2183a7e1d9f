import type { Peer, Sender, Vector3 } from '../../src/index.js'

/** From this near, a bot takes a line as meant for it without being named. */
const EARSHOT_METRES = 4
const ANSWER_EVERY_MS = 700

export const metresBetween = (a: Vector3, b: Vector3): number => Math.hypot(a[0] - b[0], a[2] - b[2])

/** Chat that names the bot or is said beside it, in lower case. Other bots are not answered, or they would never stop. */
export function onAddressed(peer: Peer, word: string, answer: (from: Sender, text: string) => void): void {
  const justAnswered = new Set<string>()
  peer.on('chat', ({ from, text }) => {
    const speaker = peer.look({ objects: false }).peers.find(({ id }) => id === from.id)
    const isNear = speaker && metresBetween(speaker.position, peer.avatar.position) < EARSHOT_METRES
    const isMeant = (text.toLowerCase().includes(word) || isNear) && !from.name.endsWith('(bot)')
    if (!isMeant || justAnswered.has(from.id)) return
    justAnswered.add(from.id)
    setTimeout(() => justAnswered.delete(from.id), ANSWER_EVERY_MS).unref()
    answer(from, text.toLowerCase())
  })
}

/** A line that cannot be sent now is not worth more than that. */
export function say(peer: Peer, text: string): void {
  try {
    peer.chat(text)
  } catch {}
}
