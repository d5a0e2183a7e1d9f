// Judging a guest, and proving to it why it is kept out.
import { VorldError } from '../api/errors.js'
import type { DecreeBook } from '../model/keeping.js'
import type { Exclusion } from './membership.js'
import type { Roster } from './roster.js'
import type { Statement } from './statements.js'

export const MAX_PROOFS = 32
/** So that a frozen neighbour does not hold up a ban. */
export const CATCH_UP_MS = 5000

export interface Notice {
  reason: Exclusion['reason']
  decrees: readonly Uint8Array[]
  statements: readonly Uint8Array[]
}

const MESSAGES: Record<Exclusion['reason'], string> = {
  banned: 'You are banned from this world.',
  revoked: 'Your invite to this world has been revoked; ask a member for a new one.',
  expired: 'Your invite to this world has expired; ask a member for a new one.',
  unknown: 'Nobody here knows the giver of your invite as a member; try when they are in the world, or ask another.',
  'too-deep': 'Your invite has passed through too many hands; ask the founder, or someone whom they invited.',
  full: 'This private world has as many members as it can hold.'
}

export const errorFor = ({ reason }: Exclusion): VorldError =>
  new VorldError(reason === 'banned' ? 'banned' : 'bad-invite', MESSAGES[reason])

/** Takes what the guest has shown. A newcomer cannot judge anyone until it has the definition. */
export function judge(roster: Roster, person: string, shown: readonly Statement[]): Exclusion | undefined {
  const exclusion = (): Exclusion | undefined => roster.membership?.exclusionOf(person, shown)
  roster.review()
  if (exclusion()?.reason !== 'banned') roster.take(shown)
  return exclusion()
}

export function noticeFor(person: string, { reason, revocation }: Exclusion, book: DecreeBook | undefined): Notice {
  const concerned = [person, revocation?.by, revocation?.ban?.person].filter(one => one !== undefined)
  const decrees = book?.concerning(concerned).slice(-MAX_PROOFS) ?? []
  return { reason, decrees, statements: revocation ? [revocation.bytes] : [] }
}

/** Why `self` is out, if the notice proves that. */
export function provenBy(
  { decrees, statements }: Notice,
  self: string,
  book: DecreeBook,
  roster?: Roster
): VorldError | undefined {
  const { banned, moderators } = book.inForceWith(decrees)
  const reason = banned.has(self)
    ? 'banned'
    : roster?.ownExclusion({ banned, moderators }, roster.verify(statements))?.reason
  return reason && reason !== 'unknown' ? errorFor({ reason }) : undefined
}
