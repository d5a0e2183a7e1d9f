// Hands each message to the part that it is for.
import type { Member } from './charters.js'
import type { Keepers } from './keepers.js'
import type { Leader } from './leader.js'
import type { Message } from './messages.js'

/** Throws `Malformed`. */
export function dispatch(keepers: Keepers, from: Member, said: Message): void {
  const { directory, following, electing, volunteering, decrees, giving, pulling } = keepers
  switch (said.kind) {
    case 'ask':
      return keepers.desk.onAsk(from, said)
    case 'reply':
      return keepers.errands.onReply(from, said)
    case 'where':
      return directory.onWhere(from, said)
    case 'news':
      return directory.onNews(from, said)
    case 'register':
      return directory.onRegister(from, said)
    case 'challenge':
      return keepers.rivalry.onChallenge(from, said)
    case 'append':
      return following.onAppend(from, said)
    case 'invite':
      return following.onInvite(from, said)
    case 'stock':
      return following.onStock(from, said)
    case 'ack':
      return leaderFor(keepers, from, said)?.onAck(from, said)
    case 'digest':
      return leaderFor(keepers, from, said)?.stocking.onDigest(from, said)
    case 'stocked':
      return leaderFor(keepers, from, said)?.stocking.onStocked(from, said)
    case 'canvass':
      return electing.onCanvass(from, said)
    case 'ballot':
      return electing.onBallot(from, said)
    case 'call':
      return volunteering.onCall(from)
    case 'volunteer':
      return volunteering.onVolunteer(from, said)
    case 'decreeSum':
      return decrees.onSum(from, said)
    case 'decreeMarks':
      return decrees.onMarks(from, said)
    case 'decrees':
      return decrees.onDecrees(said)
    case 'seekAssets':
      return giving.onSeek(from, said)
    case 'holdAssets':
      return pulling.onHold(from, said)
    case 'wantBlocks':
      return giving.onWant(from, said)
    case 'lackBlocks':
      return pulling.onLack(from, said)
    case 'block':
      return pulling.onBlock(from, said)
    case 'gotBlock':
      return giving.onGot(from, said)
  }
}

/** A member's word of a later term ends this one. */
function leaderFor(
  keepers: Keepers,
  from: Member,
  { charter, term }: { charter: string; term: number }
): Leader | undefined {
  const seat = keepers.seats.get(charter)
  if (seat && term > seat.term && seat.charter.members.includes(from)) seat.enterTerm(term)
  return seat?.term === term ? seat.lead : undefined
}
