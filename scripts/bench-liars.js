// A crowd with a tenth of modified peers, in the simulator. Arguments: kinds of liar, `none` or `mixed`, and options.
import { parseArgs } from 'node:util'
import { KINDS } from '../dist/experiments/bench/simulated/lies.js'
import { liarsInCrowd } from '../dist/experiments/bench/simulated/liars.js'
import { fail } from './run.js'

const MARK = 0.99

/** @type {(fallback: number) => { type: 'string', default: string }} */
const number = fallback => ({ type: 'string', default: String(fallback) })
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: number(1), peers: number(300), side: number(50), onset: number(5), seconds: number(15) }
})
const [seed, peers, side, onsetSeconds, seconds] = [
  values.seed,
  values.peers,
  values.side,
  values.onset,
  values.seconds
].map(Number)
if (![seed, peers, side, onsetSeconds, seconds].every(Number.isInteger)) fail('each option takes a whole number')

const all = /** @type {Array<keyof typeof KINDS>} */ (Object.keys(KINDS))
/** @type {Map<string, typeof all>} */
const cases = new Map([['none', []]])
for (const kind of all) cases.set(kind, [kind])
cases.set('mixed', all)
const rounded = (/** @type {string} */ _, /** @type {unknown} */ value) =>
  typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(4)) : value

for (const name of positionals.length > 0 ? positionals : cases.keys()) {
  const kinds = cases.get(name) ?? fail(`there is no case ${name}; there are ${[...cases.keys()].join(', ')}`)
  const result = liarsInCrowd({ seed, peers, side, liars: Math.round(peers / 10), kinds, onsetSeconds, seconds })
  console.log(`${name}: ${JSON.stringify(result, rounded)}`)
  if (result.recall < MARK || result.honestBlamed > 0) process.exitCode = 1
}
