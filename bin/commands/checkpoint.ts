import type { Command } from 'commander'
import type { Checkpoint } from '../../src/formats/checkpoint/format.js'
import { DEFAULT_QUOTA_BYTES } from '../../src/model/limits.js'
import { MAX_QUOTA_BYTES } from '../../src/storage/limits.js'
import { MEBIBYTE, notEmpty } from '../terminal/flags.js'
import { counted, printable, shellWord } from '../terminal/printable.js'
import { rethrow, UsageError } from '../terminal/usage-error.js'

interface Flags {
  data?: string
  join?: string
  inventory?: boolean
  reset?: boolean
  json?: boolean
}

function report(flags: Flags, { objects, records }: Checkpoint, world: string, say: (counts: string) => string): void {
  const counts = `${counted(objects, 'object')} and ${counted(records, 'ledger record')}`
  console.log(flags.json ? JSON.stringify({ world, objects, records }) : printable(say(counts)))
}

async function runExport(file: string, flags: Flags): Promise<void> {
  const { data, join: invite, inventory } = flags
  if (data === undefined && invite === undefined) throw new UsageError('name the world with --data or --join')
  if (data === undefined && inventory) throw new UsageError('--inventory needs --data, which says whose')
  const { exportCheckpoint } = await import('../../src/admin/export.js')
  const scope = inventory ? 'inventory' : 'world'
  const checkpoint = await exportCheckpoint(file, { data, invite, scope }).catch(rethrow)
  const { id } = checkpoint.definition.world
  report(flags, checkpoint, id, counts => `Wrote ${counts} of world ${id} to ${file}.`)
}

/** How to open a restored folder. It knows no peers, so without --join it would fork a world that is still running. */
export function adviceAfterRestore(data: string, scope: Checkpoint['scope'], bytes: number, reset: boolean): string {
  const folder = shellWord(data)
  const room = Math.min(MAX_QUOTA_BYTES, 2 * bytes)
  const quota = room > DEFAULT_QUOTA_BYTES ? ` --quota ${Math.ceil(room / MEBIBYTE)}` : ''
  const command = `vorld peer --data ${folder}${scope === 'world' ? ' --keep' : ''}${quota}`
  if (reset) return `Open it with: ${command}`
  return (
    `Bring it to the world with: ${command} --join LINK (without --join only if no peer of the world runs, or the two would part). ` +
    `The restored folder is no voter in the ledger. If the voters are gone for good, the founder runs: vorld recover --data DIR`
  )
}

async function runRestore(file: string, flags: Flags & { data: string }): Promise<void> {
  const { data, reset = false } = flags
  const { restoreCheckpoint } = await import('../../src/admin/restore.js')
  const { checkpoint, world, bytes } = await restoreCheckpoint(file, data, reset).catch(rethrow)
  const { id } = world
  const next = adviceAfterRestore(data, checkpoint.scope, bytes, reset)
  report(flags, checkpoint, id, counts => `Restored ${counts} into ${reset ? 'the new ' : ''}world ${id}. ${next}`)
}

export function addCheckpointCommands(program: Command): void {
  program
    .command('export')
    .description("write a world, or one person's things, to a checkpoint file")
    .argument('<file>', 'the checkpoint to write', notEmpty)
    .option('--data <dir>', 'enter as the peer kept here, which must not be running', notEmpty)
    .option('--join <invite>', 'enter through the peer that gave this invite or link', notEmpty)
    .option('--inventory', 'only what the person in --data owns')
    .option('--json', 'print the world and the counts as one JSON object')
    .action(runExport)
  program
    .command('restore')
    .description('put a checkpoint into a data folder')
    .argument('<file>', 'the checkpoint to read', notEmpty)
    .requiredOption('--data <dir>', "a new folder, or one of the checkpoint's world", notEmpty)
    .option('--reset', "found a new world from it, which later edits never reach; needs the founder's identity")
    .option('--json', 'print the world and the counts as one JSON object')
    .action(runRestore)
}
