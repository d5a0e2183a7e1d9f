// Which changes died with their holders. Only these may be missing at the end.
import type { Census, Copy } from './census.js'
import { editOf, follows, isUndone, type Change, type Ledger } from './history.js'

/** `census` is from just before the peers in `dead` went. */
export function markForfeits({ entries }: Ledger, census: Census, dead: ReadonlySet<string>): void {
  for (const [id, copies] of census) {
    const entry = entries.get(id)
    const lost = copies.filter(({ peer }) => dead.has(peer))
    if (entry === undefined || lost.length === 0) continue
    const left = copies.filter(({ peer }) => !dead.has(peer))
    const judge = (change: Change, had: (copy: Copy) => boolean, has = had): void => {
      change.isForfeit ||= lost.some(had) && !left.some(has)
    }
    judge(entry, () => true)
    if (entry.removal !== undefined) judge(entry.removal, ({ isRemoved }) => isRemoved)
    for (const edit of entry.edits) {
      // A survivor with only a rival of the edit does not keep it: that rival may yet lose to an older value.
      const has = ({ view, isRemoved }: Copy): boolean => {
        const shown = editOf(entry, view.props[edit.key])
        return isRemoved || (shown !== undefined && (shown === edit || follows(shown, edit)))
      }
      // A tombstone has taken the place of all edits.
      judge(edit, ({ view, isRemoved }) => isRemoved || !isUndone(edit, editOf(entry, view.props[edit.key])), has)
    }
  }
}
