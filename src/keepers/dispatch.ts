// Hands each message to the part that it is for.
import type { Member } from '../wire/configurations.js'
import type { Keepers } from './keepers.js'
import type { Message } from '../messaging/keeper-messages.js'

/** Throws `Malformed`. */
export function dispatch(keepers: Keepers, from: Member, said: Message): void {
  const { ledger, saves, volunteering, decrees, giving, pulling } = keepers
  switch (said.kind) {
    case 'shard':
      return (said.isLedger ? ledger.groups : keepers.sets).receive(from, said.said)
    case 'challenge':
      return keepers.rivalry.onChallenge(from, said)
    case 'epoch':
      return ledger.epochs.take(said.bytes)
    case 'survey':
      return ledger.recovery.onSurvey(from, said)
    case 'surveyed':
      return ledger.recovery.onAnswer(from, said)
    case 'holdSaved':
      return saves.onHold(from, said)
    case 'heldSaved':
      return saves.onHeld(from, said)
    case 'call':
      return volunteering.onCall(from)
    case 'volunteer':
      for (const { recruits } of [keepers.sets, ledger.groups]) recruits.onVolunteer({ ...said, member: from })
      return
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
