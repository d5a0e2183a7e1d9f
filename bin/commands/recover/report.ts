// What `vorld recover` says, for a founder who has never heard of epochs.
import type { RecoveryReport } from '../../../src/world/index.js'
import { counted, shellWord } from '../../terminal/printable.js'

const bulleted = (heading: string, items: string[]): string => [heading, ...items.map(item => `  - ${item}`)].join('\n')

export function findingsOf(heading: string, report: RecoveryReport): string {
  const { isRunning, peers, absentVoters, isComplete, uncovered, records, hearsay, leftOut, dropped } = report
  return bulleted(heading, [
    isRunning ? 'The ledger was running.' : 'The ledger was paused, in whole or in part.',
    peers === 1 ? 'No peer answered but this one.' : `${peers} peers answered, this one included.`,
    absentVoters.length === 0
      ? 'No voter is known to be absent.'
      : `${counted(absentVoters.length, 'voter')} could not be reached: ${absentVoters.join(', ')}.`,
    isComplete
      ? 'A majority of the voters answered and agree, so every commit was found.'
      : 'Commits may be missing: too few voters answered, or they disagree.',
    uncovered === 0
      ? 'For each part of the ledger, some disk has a whole copy.'
      : // Rounded up, so that a gap never reads as none.
        `For ${Math.ceil(100 * uncovered)}% of the ledger no disk has a whole copy, so counts there may not add up.`,
    `${counted(records, 'record')} to begin the new ledger with.`,
    ...(hearsay > 0
      ? [`${hearsay} of them are only in visitors' copies, which are trusted to leave nothing out.`]
      : []),
    `${counted(leftOut, 'committed transaction')} left out, for contradicting others or building on ones that were not found.`,
    `${counted(dropped, 'unfinished transaction')} dropped.`
  ])
}

export const CONSEQUENCES = bulleted('A recovery cannot be taken back, and it weakens the ledger:', [
  'Commits that only absent disks hold are undone.',
  'Old keepers that are running but cut off go on committing until they hear of it, and those commits are lost.',
  'Open offers lapse.',
  'The founder becomes the only keeper.'
])

export const RATHER_WAIT = 'If the absent voters can come back, start them instead: then nothing is lost.'

export const NOT_NEEDED = 'Nothing calls for a recovery, and nothing was changed. To recover all the same, add --force.'

export function adviceAfterRecovery(data: string, { records }: RecoveryReport): string {
  return `The ledger is recovered, with ${counted(records, 'record')} and the founder as its only keeper. Open the world with: vorld peer --data ${shellWord(data)}`
}
