import type { Command } from 'commander'
import { addPeerFlags, toEnterOptions, type PeerFlags } from '../peer/flags.js'

export function addPeerCommand(program: Command): void {
  addPeerFlags(program.command('peer'))
    .description('found, join or reopen a world, and serve its page')
    .action(async (flags: PeerFlags) => {
      const options = toEnterOptions(flags)
      await (await import('../peer/run.js')).runPeer(options, flags)
    })
}
