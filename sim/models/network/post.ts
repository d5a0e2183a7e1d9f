// All that one peer sends to another is a letter. A peer takes its letters in order of time, sender and posting, which
// is the same order however the peers are spread over threads.
import type { Team } from '../../kernel/team.js'
import type { Alarm, Wheel } from '../../kernel/wheel.js'
import { FramePool, HEADER_WORDS } from './frames.js'

// A letter is a frame's handle, and these are the words of its header.
const NEXT = 1
const TIME = 2
const TO = 3
const FROM = 4
const SERIAL = 5
const CONNECTION = 6
const SUBJECT = 7

/** Set in a subject: the letter wakes nobody, and is taken when its receiver next runs. */
export const LAZY = 1 << 30
/** Set in a subject: the letter has been through its receiver's downlink. */
const LANDED = 1 << 29
export const NONE = -1
const SLOTS = 4096
const EMPTY = new Uint8Array(0)

export class Post {
  readonly frames = new FramePool()
  /**
   * Two for each peer: the first of its letters in order, and one that arrived earlier than any new one can, from which
   * the search for a place may start. Letters that are not lazy are only here once they are due.
   */
  private inboxes = new Int32Array(64).fill(NONE)
  /** By millisecond, the first of the others. */
  private readonly slots = new Int32Array(SLOTS).fill(NONE)
  /** By thread. */
  private readonly outgoing: number[][]
  private serial = 0

  /** `doorbell` is fired with the index of a peer for which a letter is due. */
  constructor(
    private readonly wheel: Wheel,
    private readonly team: Team,
    private readonly doorbell: Alarm
  ) {
    this.outgoing = Array.from({ length: team.size }, () => [])
  }

  /** `timeMs` is in the future, and for another peer by at least the network's lookahead. */
  send(
    from: number,
    to: number,
    connection: number,
    subject: number,
    timeMs: number,
    frame: Uint8Array = EMPTY
  ): number {
    const letter = this.frames.store(frame)
    const { words } = this.frames
    words[letter + TIME] = timeMs
    words[letter + TO] = to
    words[letter + FROM] = from
    words[letter + SERIAL] = this.serial = (this.serial + 1) | 0
    words[letter + CONNECTION] = connection
    words[letter + SUBJECT] = subject
    const rank = to % this.team.size
    if (rank === this.team.rank) this.accept(letter)
    else this.outgoing[rank].push(letter)
    return letter
  }

  timeOf(letter: number): number {
    return this.frames.words[letter + TIME]
  }

  senderOf(letter: number): number {
    return this.frames.words[letter + FROM]
  }

  connectionOf(letter: number): number {
    return this.frames.words[letter + CONNECTION]
  }

  subjectOf(letter: number): number {
    return this.frames.words[letter + SUBJECT] & ~(LAZY | LANDED)
  }

  hasLanded(letter: number): boolean {
    return (this.frames.words[letter + SUBJECT] & LANDED) !== 0
  }

  /** Puts back the letter that was last taken, until it is through its receiver's downlink. */
  land(letter: number, timeMs: number): void {
    const { words } = this.frames
    words[letter + SUBJECT] |= LANDED
    words[letter + TIME] = timeMs
    if (timeMs <= this.wheel.now) this.file(letter)
    else this.accept(letter)
  }

  /** The peer's next letter that has arrived, or `NONE`. The caller releases it. */
  take(index: number): number {
    const { words } = this.frames
    const letter = 2 * index < this.inboxes.length ? this.inboxes[2 * index] : NONE
    if (letter === NONE || words[letter + TIME] > this.wheel.now) return NONE
    this.inboxes[2 * index] = words[letter + NEXT]
    this.inboxes[2 * index + 1] = NONE
    return letter
  }

  /** Call as each millisecond begins. */
  ring(now: number): void {
    const slot = now & (SLOTS - 1)
    let letter = this.slots[slot]
    if (letter === NONE) return
    const { words } = this.frames
    this.slots[slot] = NONE
    while (letter !== NONE) {
      const next = words[letter + NEXT]
      if (words[letter + TIME] > now) this.accept(letter)
      else {
        this.file(letter)
        this.wheel.schedule(now, this.doorbell, words[letter + TO])
      }
      letter = next
    }
  }

  /** Takes out the letters for another thread. */
  pack(rank: number): Int32Array {
    const { frames } = this
    const letters = this.outgoing[rank].splice(0)
    const bag = new Int32Array(letters.reduce((size, letter) => size + wordsFor(frames.lengthOf(letter)), 0))
    let at = 0
    for (const letter of letters) {
      const size = wordsFor(frames.lengthOf(letter))
      for (let i = 0; i < size; i++) bag[at++] = frames.words[letter + i]
      frames.release(letter)
    }
    return bag
  }

  unpack(bag: Int32Array): void {
    const { frames } = this
    for (let at = 0; at < bag.length;) {
      const size = wordsFor(bag[at])
      const letter = frames.allocate(bag[at])
      for (let i = 0; i < size; i++) frames.words[letter + i] = bag[at++]
      this.accept(letter)
    }
  }

  private accept(letter: number): void {
    const { words } = this.frames
    if (words[letter + SUBJECT] & LAZY) return this.file(letter)
    const slot = words[letter + TIME] & (SLOTS - 1)
    words[letter + NEXT] = this.slots[slot]
    this.slots[slot] = letter
  }

  private file(letter: number): void {
    const { words } = this.frames
    const at = 2 * words[letter + TO]
    if (at >= this.inboxes.length) {
      const old = this.inboxes
      this.inboxes = new Int32Array(2 * at).fill(NONE)
      this.inboxes.set(old)
    }
    const { inboxes } = this
    let before = inboxes[at + 1]
    let after = before === NONE ? inboxes[at] : words[before + NEXT]
    for (; after !== NONE && precedes(words, after, letter); after = words[before + NEXT]) {
      before = after
      if (words[before + TIME] < this.wheel.now) inboxes[at + 1] = before
    }
    words[letter + NEXT] = after
    if (before === NONE) inboxes[at] = letter
    else words[before + NEXT] = letter
  }
}

function precedes(words: Int32Array, a: number, b: number): boolean {
  const order =
    words[a + TIME] - words[b + TIME] ||
    words[a + FROM] - words[b + FROM] ||
    (words[a + SERIAL] - words[b + SERIAL]) | 0
  return order < 0
}

function wordsFor(frameBytes: number): number {
  return HEADER_WORDS + ((frameBytes + 3) >> 2)
}
