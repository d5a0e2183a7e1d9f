// Conservative parallel simulation: a thread runs a millisecond only once it has all that can arrive in it.
import type { Team } from '../../kernel/team.js'
import type { Board, Notice } from './board.js'
import type { Post } from './post.js'

type Bag = [letters: Int32Array, notices: Notice[]]

/** With several in each lookahead, one thread may run ahead while another collects its garbage. */
const BAGS_PER_LOOKAHEAD = 3

export class Courier {
  private readonly periodMs: number
  /** All that the others have sent up to this time is here. */
  private heardUntilMs: number

  constructor(
    private readonly team: Team,
    private readonly post: Post,
    private readonly board: Board,
    private readonly lookaheadMs: number
  ) {
    this.periodMs = Math.ceil(lookaheadMs / BAGS_PER_LOOKAHEAD)
    this.heardUntilMs = -this.periodMs
  }

  /** Call as each millisecond begins. */
  exchange(now: number): void {
    const { post, board, periodMs } = this
    const { others, mail } = this.team
    if ((now - 1) % periodMs === 0) {
      const notices = board.pack()
      for (const rank of others) mail.send(rank, [post.pack(rank), notices] satisfies Bag)
    }
    for (; this.heardUntilMs + this.lookaheadMs < now; this.heardUntilMs += periodMs) {
      for (const rank of others) {
        const [letters, notices] = mail.receive(rank) as Bag
        post.unpack(letters)
        for (const notice of notices) board.pin(notice)
      }
    }
  }
}
