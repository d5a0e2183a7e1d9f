// Hands each message to the part that it is for.
import type { Member } from '../wire/configurations.js'
import type { Keepers } from './keepers.js'
import type { Message } from '../messaging/shard-messages.js'

/** Throws `Malformed`. */
export function dispatch(keepers: Keepers, from: Member, said: Message): void {
  const { ledger, saves, candidacy, decrees, blockServer, blockFetcher } = keepers
  switch (said.kind) {
    case 'shard':
      return (said.isLedger ? ledger.shards : keepers.archiveShards).receive(from, said.said)
    case 'challenge':
      return keepers.shardMerger.onChallenge(from, said)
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
      return candidacy.onCall(from)
    case 'volunteer':
      for (const { recruits } of [keepers.archiveShards, ledger.shards]) recruits.onVolunteer({ ...said, member: from })
      return
    case 'decreeSum':
      return decrees.onSum(from, said)
    case 'decreeFingerprints':
      return decrees.onFingerprints(from, said)
    case 'decrees':
      return decrees.onDecrees(said)
    case 'seekAssets':
      return blockServer.onSeek(from, said)
    case 'holdAssets':
      return blockFetcher.onHold(from, said)
    case 'wantBlocks':
      return blockServer.onWant(from, said)
    case 'lackBlocks':
      return blockFetcher.onLack(from, said)
    case 'block':
      return blockFetcher.onBlock(from, said)
    case 'gotBlock':
      return blockServer.onGot(from, said)
  }
}
