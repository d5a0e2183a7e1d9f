// The benchmarks of keepers, in the simulator. Arguments: `churn`, `commits` or `bytes`, then any of its options as NAME=NUMBER.
import { buildUnderChurn } from '../jobs/churn.js'
import { bytesPerCommit } from './simulated/commit-bytes.js'
import { tradeInTown } from './simulated/commits.js'
import { fail } from '../../scripts/run.js'
import { print } from './harness/command.js'

const [name, ...given] = process.argv.slice(2)
const onProgress = (line: string): void => console.error(`  ${line}`)

function optionsOver<T extends Record<string, number>>(defaults: T): T {
  const pairs = given.map(word => {
    const [, option, value] = /^(\w+)=([1-9]\d*)$/.exec(word) ?? []
    if (!Object.hasOwn(defaults, option))
      fail(`${word} is not NAME=NUMBER, with one of ${Object.keys(defaults).join(', ')} and a whole number above 0`)
    return [option, Number(value)]
  })
  return { ...defaults, ...Object.fromEntries(pairs) }
}

if (name === 'churn') {
  const options = optionsOver({ seed: 1, peers: 200, objects: 10_000, seconds: 3600, staySeconds: 300 })
  const result = buildUnderChurn({ ...options, onProgress })
  print(`${options.peers} peers for ${options.seconds} s`, result)
  const { committed: _, ...failed } = result.lastGifts
  if (Object.values({ ...result.lost, ...failed }).some(count => count > 0)) process.exitCode = 1
} else if (name === 'commits') {
  const options = optionsOver({ seed: 1, peers: 0, loops: 2, readSeconds: 80, warmSeconds: 8, seconds: 4 })
  for (const peers of options.peers ? [options.peers] : [100, 300, 1000])
    print(`${peers} peers`, tradeInTown({ ...options, peers, onProgress }))
} else if (name === 'bytes') print('bytes of one commit', bytesPerCommit(optionsOver({ seed: 1 }).seed))
else fail('name a benchmark: churn, commits or bytes')
