// Every thread has a replica of each model that spans all peers. The replicas agree because a peer changes them only by
// a notice, which all read at the same later time and in the same order.
import type { Team } from '../../kernel/team.js'
import type { Wheel } from '../../kernel/wheel.js'
import type { Party } from './host.js'

export interface Notice {
  dueMs: number
  from: number
  topic: number
  value: unknown
  /** Only on its own thread, where the peer may restart meanwhile. */
  sender?: Party
}

export class Board {
  private readonly readers: Array<(sender: Party, value: never) => void> = []
  private readonly due = new Map<number, Notice[]>()
  private outgoing: Notice[] = []

  constructor(
    private readonly wheel: Wheel,
    private readonly team: Team,
    private readonly roster: readonly Party[],
    private readonly delayMs: number
  ) {}

  /** Returns the function that posts a notice for `read`. Every thread opens the same topics in the same order. */
  open<T>(read: (sender: Party, value: T) => void): (sender: Party, value: T) => void {
    const topic = this.readers.push(read) - 1
    return (sender, value) => {
      const [dueMs, from] = [this.wheel.now + this.delayMs, sender.index]
      this.pin({ dueMs, from, topic, value, sender })
      if (this.team.size > 1) this.outgoing.push({ dueMs, from, topic, value })
    }
  }

  /** Call as each millisecond begins. */
  read(now: number): void {
    const notices = this.due.size > 0 ? this.due.get(now) : undefined
    if (notices === undefined) return
    this.due.delete(now)
    for (const { from, topic, value, sender } of notices.sort((a, b) => a.from - b.from))
      this.readers[topic](sender ?? this.roster[from], value as never)
  }

  /** Takes out the notices for the other threads. */
  pack(): Notice[] {
    return this.outgoing.splice(0)
  }

  pin(notice: Notice): void {
    if (this.due.get(notice.dueMs)?.push(notice) === undefined) this.due.set(notice.dueMs, [notice])
  }
}
