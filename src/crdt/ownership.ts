// An object's chain of owners, from its creator on, and the latest that transactions have made of it.
import { mix } from '../../overlay/index.js'
import { hashOfId } from '../wire/ids.js'
import type { Title } from '../wire/records.js'

export class Ownership {
  /** Each is signed by the owner before it, and certified by keepers. */
  transfers: readonly Title[] = []
  latest: Title | undefined = undefined
  private transfersHash = 0

  constructor(private readonly creator: string) {}

  get owner(): string {
    return this.transfers.at(-1)?.owner ?? this.creator
  }

  get tenure(): number {
    return this.transfers.length
  }

  get all(): readonly Title[] {
    return !this.latest || this.latest.giver !== undefined ? this.transfers : [...this.transfers, this.latest]
  }

  get hash(): number {
    return (this.transfersHash + (this.latest && this.latest.giver === undefined ? hashOf(this.latest) : 0)) | 0
  }

  /** Whether it follows from the chain so far, or is a part of it. */
  fits(title: Title, isShared: boolean): boolean {
    const { tenure, giver, owner, person } = title
    if (giver === undefined) return tenure === this.tenure && owner === this.owner && (isShared || person === owner)
    if (tenure > this.tenure) return tenure === this.tenure + 1 && giver === this.owner
    return this.transfers[tenure - 1].transaction === title.transaction
  }

  /** Whether one owner has signed both this transfer and another. */
  disputes({ tenure, giver, transaction }: Title): boolean {
    const rival = giver === undefined ? undefined : this.transfers.at(tenure - 1)
    return rival !== undefined && rival.giver === giver && rival.transaction !== transaction
  }

  /** The title must fit. Says whether anything changed. */
  take(title: Title): boolean {
    const { latest } = this
    if (title.tenure > this.tenure) {
      this.transfers = [...this.transfers, title]
      this.transfersHash = (this.transfersHash + hashOf(title)) | 0
    } else if (title.giver !== undefined || (latest && !isLater(title, latest))) return false
    this.latest = title
    return true
  }

  /** Back to before a transfer that its keepers deny. */
  retract({ tenure }: Pick<Title, 'tenure'>): void {
    this.transfers = this.transfers.slice(0, tenure - 1)
    this.transfersHash = this.transfers.reduce((sum, title) => (sum + hashOf(title)) | 0, 0)
    this.latest = this.transfers.at(-1)
  }
}

function hashOf({ transaction }: Title): number {
  return mix(hashOfId(transaction))
}

function isLater(a: Title, b: Title): boolean {
  return a.version === b.version ? a.transaction > b.transaction : a.version > b.version
}
