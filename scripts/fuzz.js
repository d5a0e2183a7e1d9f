// Runs the tests of mangled input on many seeds. Arguments: how many (default 100), and the first (default 1).
import { fail, run } from './run.js'

const [runs = process.env.VORLD_FUZZ_RUNS ?? '100', first = '1'] = process.argv.slice(2)
if (![runs, first].every(word => /^[1-9]\d*$/.test(word)))
  fail('give the number of seeds, and the first, as whole numbers')
const vitest = ['node_modules/vitest/vitest.mjs', 'run', 'test/fuzz', 'test/protocol/garbage']
process.exitCode = run(process.execPath, vitest, { VORLD_FUZZ_RUNS: runs, VORLD_FUZZ_SEED: first }) ? 0 : 1
