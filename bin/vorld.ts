#!/usr/bin/env node
import { readFileSync } from 'node:fs'
import { Command, CommanderError } from 'commander'
import { InputError } from '../sim/kernel/errors.js'
import { addCheckCommand } from './commands/check.js'
import { addCheckpointCommands } from './commands/checkpoint.js'
import { addCreateCommand } from './commands/create.js'
import { addDisCommand } from './commands/dis.js'
import { addDoctorCommand } from './commands/doctor.js'
import { addExperimentCommands } from './commands/experiment.js'
import { addIdentityCommand } from './commands/identity.js'
import { addImportCommand } from './commands/import.js'
import { addMemberCommands } from './commands/members.js'
import { addPeerCommand } from './commands/peer.js'
import { addRecoverCommand } from './commands/recover.js'
import { addSimCommand } from './commands/sim.js'
import { addSipCommand } from './commands/sip.js'
import { addSiteCommand } from './commands/site.js'
import { addStormCommand } from './commands/storm.js'
import { addStreamCommand } from './commands/stream.js'
import { addSwarmCommand } from './commands/swarm.js'
import { watchOutput } from './terminal/output.js'
import { messageOf, warn } from './terminal/printable.js'
import { UsageError } from './terminal/usage-error.js'

const FAILED = 1
const USAGE_ERROR = 2

const manifest: { version: string } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'))
const program = new Command('vorld')
  .description('A shared 3D world with no servers')
  .version(manifest.version)
  .exitOverride()
  // Commander's own reports take several lines; `report` writes one.
  .configureOutput({ writeErr: () => {} })
addPeerCommand(program)
addCreateCommand(program)
addSiteCommand(program)
addDoctorCommand(program)
addCheckpointCommands(program)
addRecoverCommand(program)
addIdentityCommand(program)
addMemberCommands(program)
addCheckCommand(program)
addImportCommand(program)
addDisCommand(program)
addSipCommand(program)
addStreamCommand(program)
addSimCommand(program)
addStormCommand(program)
addExperimentCommands(program)
addSwarmCommand(program)

function report(error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return 0
  const cause =
    error instanceof CommanderError && error.code === 'commander.help'
      ? 'name a command; vorld --help lists them'
      : messageOf(error).replace(/^error: /, '')
  warn(cause)
  return [CommanderError, UsageError, InputError].some(kind => error instanceof kind) ? USAGE_ERROR : FAILED
}

watchOutput()
try {
  await program.parseAsync()
} catch (error) {
  process.exitCode = report(error) || process.exitCode
}

// An open standard input, or WebRTC's native threads, would keep a finished command alive.
await Promise.all([process.stdout, process.stderr].map(output => new Promise(flushed => output.write('', flushed))))
process.exit()
