// `npm run bench -- [NAME…] [--against COMMIT|FOLDER] [--rounds N] [--seed N]` times each feature through each
// interface, on a small and a large input. A name is a feature, an interface or a size, and narrows the run to those.
import { parseArgs } from 'node:util'
import { onLoopback } from '../../../scripts/loopback.js'
import { provideChromium } from '../../../scripts/chromium.js'
import { fail, ROOT, run } from '../../../scripts/run.js'
import { buildIn, provideBuild, type Build } from './builds.js'
import { inputsOf } from './inputs.js'
import { STORIES } from './stories.js'
import { printHead, printRows } from './table.js'
import { FEATURES, INTERFACES, SIZES, Trial, type Timing } from './trial.js'

const USAGE = 'npm run bench -- [NAME…] [--against COMMIT|FOLDER] [--rounds N] [--seed N]'

function readFlags() {
  const options = {
    against: { type: 'string' },
    rounds: { type: 'string', default: '1' },
    seed: { type: 'string', default: '1' },
    inside: { type: 'boolean' }
  } as const
  try {
    return parseArgs({ options, allowPositionals: true })
  } catch (error) {
    fail(`${(error as Error).message.split('. ')[0]}; the call is ${USAGE}`)
  }
}

const { values: flags, positionals: names } = readFlags()
const known: string[] = [...FEATURES, ...INTERFACES, ...SIZES]
for (const name of names) if (!known.includes(name)) fail(`there is no case ${name}; there are ${known.join(', ')}`)
for (const flag of ['rounds', 'seed'] as const)
  if (!/^[1-9]\d*$/.test(flags[flag])) fail(`--${flag} takes a whole number from 1, not "${flags[flag]}"`)

/** Those that are named, or all if none of them is. */
function chosen<Name extends string>(all: readonly Name[]): readonly Name[] {
  const named = all.filter(name => names.includes(name))
  return named.length > 0 ? named : all
}

const [features, interfaces] = [chosen(FEATURES), chosen(INTERFACES)]
const stories = STORIES.filter(
  story => interfaces.includes(story.through) && story.features.some(feature => features.includes(feature))
)
if (stories.length === 0) fail(`no case has ${features.join(' or ')} through ${interfaces.join(' or ')}`)

async function measure(builds: Build[]): Promise<void> {
  printHead(builds.length > 1)
  for (const story of stories) {
    for (const size of chosen(SIZES)) {
      const timings = builds.map((): Timing[] => [])
      for (let round = 0; round < Number(flags.rounds); round++) {
        // Neither build always goes first.
        for (const [index, build] of round % 2 ? [...builds.entries()].reverse() : builds.entries()) {
          const trial = new Trial(build, story.through, features, timings[index])
          await trial.play(story, inputsOf(size, Number(flags.seed))).catch((error: Error) => {
            console.error(`${build.folder} failed through ${story.through}, on the ${size} input: ${error.message}`)
            process.exitCode = 1
          })
        }
      }
      printRows(story.through, timings)
    }
  }
}

if (flags.inside) await measure([ROOT, flags.against ?? []].flat().map(buildIn))
else {
  // Installing needs the network, and peers must not have it.
  if (stories.some(({ through }) => through === 'page')) provideChromium()
  const against = flags.against === undefined ? [] : ['--against', provideBuild(flags.against)]
  const again = [...process.argv.slice(1), ...against, '--inside']
  const [command, ...args] = onLoopback([process.execPath, ...again])
  process.exitCode = run(command, args) ? 0 : 1
}
