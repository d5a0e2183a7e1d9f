import type { Command } from 'commander'
import { addReachFlags, toEnterOptions, type PeerFlags } from '../peer/flags.js'
import { notEmpty } from '../terminal/flags.js'
import { printable, safeJson } from '../terminal/printable.js'
import { rethrow } from '../terminal/usage-error.js'

async function doctor({ json, ...flags }: PeerFlags & { json?: boolean }): Promise<void> {
  const { examine } = await import('../../src/admin/doctor/examine.js')
  const { adviceFor } = await import('../../src/admin/doctor/advice.js')
  const findings = await examine(toEnterOptions(flags)).catch(rethrow)
  const { verdict, lines } = adviceFor(findings)
  console.log(json ? safeJson({ verdict, ...findings }) : lines.map(printable).join('\n'))
}

export function addDoctorCommand(program: Command): void {
  addReachFlags(program.command('doctor'))
    .description('find out whether others can reach a peer that is started with these flags, and what to do if not')
    .option('--join <invite>', 'enter this world for a moment, and ask its peer to dial back', notEmpty)
    .option('--json', 'print the findings as one JSON object')
    .action(doctor)
}
