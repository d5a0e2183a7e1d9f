// The viewers of a stream, up to its limit. A seat is free again only once its Chromium has gone.
import { counted, messageOf } from '../terminal/printable.js'
import { Refusal } from './admission.js'
import type { Viewer } from './viewer.js'

const STOPPED = 'The stream has stopped.'

export class Seats {
  private readonly taken = new Map<Viewer, Promise<void>>()
  private isClosed = false

  constructor(
    private readonly limit: number,
    private readonly log: (text: string) => void
  ) {}

  /** Makes the viewer only if there is room. */
  take(make: () => Viewer): { viewer: Viewer; left: Promise<void> } {
    if (this.isClosed) throw new Refusal(503, STOPPED)
    if (this.taken.size >= this.limit)
      throw new Refusal(503, `This stream is full: it has room for ${counted(this.limit, 'viewer')}. Try again later.`)
    const viewer = make()
    const left = viewer
      .run()
      .catch(messageOf)
      .then(reason => {
        this.taken.delete(viewer)
        this.log(`A viewer has gone (${this.taken.size} of ${this.limit}): ${reason}`)
      })
    this.taken.set(viewer, left)
    this.log(`A viewer has come (${this.taken.size} of ${this.limit}).`)
    return { viewer, left }
  }

  /** Waits for those who are leaving, so that a reload does not find its own seat taken. */
  async settle(): Promise<void> {
    await Promise.all([...this.taken].flatMap(([viewer, left]) => (viewer.hasEnded ? [left] : [])))
  }

  find(id: string): Viewer | undefined {
    return [...this.taken.keys()].find(viewer => viewer.id === id)
  }

  async close(): Promise<void> {
    this.isClosed = true
    for (const viewer of this.taken.keys()) viewer.end(STOPPED)
    await Promise.all(this.taken.values())
  }
}
