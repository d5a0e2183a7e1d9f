// Checks Raft's safety properties against all that a group has done.
import { BLANK, type Config, type Member, type Signatures } from '../../keepers/raft/types.js'

/** Each cell lists the writes to it, so one state follows from another if each cell begins with the other's. */
export type Cells = Readonly<Record<string, string>>

export interface Reconfiguration {
  term: number
  successors: readonly Config[]
  signatures: Signatures
  /** Those that had the last entry on disk when it was made. */
  holders: Member[]
}

export const follows = (later: Cells, earlier: Cells): boolean =>
  Object.keys(earlier).every(key => (later[key] ?? '').startsWith(earlier[key]))

export function check(holds: boolean, property: string): void {
  if (!holds) throw new Error(`violated: ${property}`)
}

/** All that has happened in one group. */
export class History {
  readonly leaders = new Map<number, Member>()
  /** By term, the latest state that was reported committed. */
  readonly commits = new Map<number, Cells>()
  readonly reconfigurations: Reconfiguration[] = []
  private readonly states = new Map<string, Cells>()

  elected(leader: Member, term: number, cells: Cells): void {
    check(!this.leaders.has(term), 'election safety')
    this.leaders.set(term, leader)
    for (const [earlier, committed] of this.commits)
      check(earlier > term || follows(cells, committed), 'leader completeness')
  }

  stored({ stateTerm, sequence, cells }: { stateTerm: number; sequence: number; cells: Cells }): void {
    if (stateTerm === BLANK) return
    const first = this.states.get(`${stateTerm}/${sequence}`) ?? cells
    check(follows(first, cells) && follows(cells, first), 'log matching')
    this.states.set(`${stateTerm}/${sequence}`, first)
  }

  committed(term: number, cells: Cells): void {
    for (const other of this.commits.values())
      check(follows(cells, other) || follows(other, cells), 'state machine safety')
    if (follows(cells, this.commits.get(term) ?? {})) this.commits.set(term, cells)
  }
}
