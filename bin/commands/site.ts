import type { Command } from 'commander'
import { VorldError } from '../../src/api/errors.js'
import { addWorldFlags, toWorldOptions, type WorldFlags } from '../peer/flags.js'
import { notEmpty } from '../terminal/flags.js'
import { printable, warn } from '../terminal/printable.js'
import { rethrow, UsageError } from '../terminal/usage-error.js'

interface Flags extends WorldFlags {
  data: string
  keeper?: string
  page: boolean
  json?: boolean
}

async function runSite(folder: string, flags: Flags): Promise<void> {
  const { data, keeper, page, json } = flags
  const options = toWorldOptions(flags)
  const [{ writeSite }, { loadBehaviours }] = await Promise.all([
    import('../../src/admin/site.js'),
    import('../peer/behaviours.js')
  ])
  const behaviours = await loadBehaviours(flags.behaviours ?? [])
  const site = await writeSite(folder, { ...options, data, keeper, page, behaviours }).catch((error: unknown) => {
    if (error instanceof VorldError && error.code === 'forbidden') throw new UsageError(error.message)
    return rethrow(error)
  })
  const { world, invite } = site
  if (site.network.rendezvous.length === 0)
    warn('this world names no relay, so its visitors meet only by codes; name one with --rendezvous')
  if (site.awaitsKeeper)
    warn(`the keeper must get the ledger from you: run "vorld peer --data ${data}" once while they are in the world`)
  if (json) return console.log(JSON.stringify({ invite, world: world.id }))
  console.log(printable(`Wrote the world ${world.id} to ${folder}. Publish that folder on any static HTTPS host.`))
  console.log(world.private ? `Its link is the folder's address, followed by #${invite}` : 'Its address is the link.')
  console.log(printable(`${data} holds the founder's key: keep it, and never publish it.`))
}

export function addSiteCommand(program: Command): void {
  addWorldFlags(program.command('site'))
    .description('write a world as files for any static host, whose address is then its link')
    .argument('<dir>', 'the folder to write; made if missing', notEmpty)
    .requiredOption('--data <dir>', "the founder's data folder; with the same one, the world stays the same", notEmpty)
    .option('--keeper <person>', 'hand the ledger to this person, who may be in a browser', notEmpty)
    .option('--no-page', 'write only world.json and the models, beside a page of your own')
    .option('--json', 'print {invite, world}')
    .action(runSite)
}
