// Which changes died with their holders. Only these may be missing at the end.
import type { Census, Copy } from './census.js'
import { editOf, follows, isUndone, type Change, type History } from './history.js'

/** `census` is from just before the peers in `dead` went. */
export function markForfeits({ objects }: History, census: Census, dead: ReadonlySet<string>): void {
  for (const [id, copies] of census) {
    const tracked = objects.get(id)
    const lost = copies.filter(({ peer }) => dead.has(peer))
    if (tracked === undefined || lost.length === 0) continue
    const left = copies.filter(({ peer }) => !dead.has(peer))
    const judge = (change: Change, had: (copy: Copy) => boolean, has = had): void => {
      change.isForfeit ||= lost.some(had) && !left.some(has)
    }
    judge(tracked, () => true)
    if (tracked.removal !== undefined) judge(tracked.removal, ({ isRemoved }) => isRemoved)
    for (const edit of tracked.edits) {
      // A survivor with only a rival of the edit does not keep it: that rival may yet lose to an older value.
      const has = ({ view, isRemoved }: Copy): boolean => {
        const shown = editOf(tracked, view.props[edit.key])
        return isRemoved || (shown !== undefined && (shown === edit || follows(shown, edit)))
      }
      // A tombstone has taken the place of all edits.
      judge(edit, ({ view, isRemoved }) => isRemoved || !isUndone(edit, editOf(tracked, view.props[edit.key])), has)
    }
  }
}
