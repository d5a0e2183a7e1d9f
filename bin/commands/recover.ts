import { createInterface } from 'node:readline'
import { isDeepStrictEqual } from 'node:util'
import type { Command } from 'commander'
import { VorldError } from '../../src/api/errors.js'
import type { RecoveryReport } from '../../src/world/index.js'
import { notEmpty } from '../terminal/flags.js'
import { printable } from '../terminal/printable.js'
import { rethrow, UsageError } from '../terminal/usage-error.js'
import { adviceAfterRecovery, CONSEQUENCES, findingsOf, NOT_NEEDED, RATHER_WAIT } from './recover/report.js'

interface Flags {
  data: string
  join?: string
  dryRun?: boolean
  yes?: boolean
  force?: boolean
  json?: boolean
}

/** The end of input is a no. */
async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`${question} [y/N] `)
  for await (const line of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(line.trim())
  return false
}

async function runRecover({ data, join: invite, dryRun, yes, force, json }: Flags): Promise<void> {
  // The warning must show before the recovery. With --json it goes to standard error.
  const say = json ? console.error : console.log
  let surveyed: RecoveryReport | undefined

  async function approve(found: RecoveryReport): Promise<boolean> {
    surveyed = found
    say(findingsOf('What the survey found:', found))
    if (found.isRunning && !force) {
      say(NOT_NEEDED)
      return false
    }
    say(CONSEQUENCES)
    if (found.absentVoters.length > 0 && !found.isComplete) say(RATHER_WAIT)
    if (dryRun) {
      say('This was a dry run, and nothing was changed.')
      return false
    }
    if (yes || !process.stdin.isTTY || (await confirm('Recover the ledger?'))) return true
    throw new Error('the recovery was declined, and nothing was changed')
  }

  const { recoverLedger } = await import('../../src/admin/recover.js')
  const { world, report, isRecovered } = await recoverLedger({ data, invite }, approve).catch((error: unknown) => {
    if (error instanceof VorldError && error.code === 'forbidden') throw new UsageError(error.message)
    return rethrow(error)
  })
  if (isRecovered && !isDeepStrictEqual(report, surveyed)) say(findingsOf('What the recovery itself found:', report))
  if (isRecovered) say(printable(adviceAfterRecovery(data, report)))
  if (json) console.log(JSON.stringify({ world: world.id, recovered: isRecovered, ...report }))
}

export function addRecoverCommand(program: Command): void {
  program
    .command('recover')
    .description('as the founder, start a ledger anew that has lost its voters for good')
    .requiredOption('--data <dir>', "the founder's data folder, whose peer must not be running", notEmpty)
    .option('--join <invite>', "find the world's other peers through this invite or link", notEmpty)
    .option('--dry-run', 'say what a recovery would find and lose, and stop there')
    .option('--yes', 'do not ask first; it asks only in a terminal')
    .option('--force', 'recover even if the ledger is running')
    .option('--json', 'print the report as one JSON object, and the words on standard error')
    .action(runRecover)
}
