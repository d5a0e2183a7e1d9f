// A crowd with a tenth of modified peers, in the simulator. Arguments: kinds of liar, `none` or `mixed`, and options.
import { parseArgs } from 'node:util'
import { fail } from '../../scripts/run.js'
import { print } from './harness/command.js'
import { liarsInCrowd } from './simulated/liars.js'
import { KINDS, type Kind } from './simulated/lies.js'

const MIN_RECALL = 0.99
const DEFAULTS = Object.entries({ seed: '1', peers: '300', side: '50', onset: '5', seconds: '15' })

const options = Object.fromEntries(DEFAULTS.map(([name, text]) => [name, { type: 'string', default: text } as const]))
const { values, positionals } = parseArgs({ allowPositionals: true, options })
const numbers = DEFAULTS.map(([name]) => Number(values[name]))
if (!numbers.every(Number.isInteger)) fail('each option takes a whole number')
const [seed, peers, side, onsetSeconds, seconds] = numbers

const all = Object.keys(KINDS) as Kind[]
const cases = new Map<string, Kind[]>([['none', []]])
for (const kind of all) cases.set(kind, [kind])
cases.set('mixed', all)

for (const name of positionals.length > 0 ? positionals : cases.keys()) {
  const kinds = cases.get(name) ?? fail(`there is no case ${name}; there are ${[...cases.keys()].join(', ')}`)
  const result = liarsInCrowd({ seed, peers, side, liars: Math.round(peers / 10), kinds, onsetSeconds, seconds })
  print(name, result)
  if (result.recall < MIN_RECALL || result.honestBlamed > 0) process.exitCode = 1
}
