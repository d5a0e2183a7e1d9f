import { InvalidArgumentError, Option, type Command } from 'commander'
import { addReachFlags, toEnterOptions, type PeerFlags } from '../peer/flags.js'
import type { StreamSettings } from '../stream/run.js'
import { integerIn, notEmpty, worldPoint } from '../terminal/flags.js'

const MAX_VIEWERS = 64
const DAY_SECONDS = 86_400

function pixels(text: string): number {
  const [width, height] = /^(\d+)x(\d+)$/.exec(text)?.slice(1).map(Number) ?? []
  if (width >= 320 && width <= 3840 && height >= 180 && height <= 2160) return width * height
  throw new InvalidArgumentError('It must be WIDTHxHEIGHT, from 320x180 to 3840x2160.')
}

export function addStreamCommand(program: Command): void {
  const command = program
    .command('stream')
    .description('serve a world as video, to browsers that cannot draw it')
    .requiredOption('--join <invite>', 'the world: an invite, a link or the address of a site', notEmpty)
    .option('--at <x,y,z>', 'viewers appear near here (default: near the giver of the invite)', worldPoint)
    .option('--viewers <n>', 'the most at once; each takes a Chromium', integerIn(1, MAX_VIEWERS), 4)
    .option('--idle <seconds>', 'free the place of a viewer who does nothing', integerIn(1, DAY_SECONDS), 600)
    .addOption(
      new Option('--size <WxH>', "a picture has the viewer's shape, and at most so many pixels")
        .argParser(pixels)
        .default(pixels('960x540'), '960x540')
    )
    .option('--https', 'serve the page over HTTPS; each viewer must accept the certificate')
    .option('--no-sandbox', "switch off Chromium's sandbox, as it needs to run as root")
  addReachFlags(command).action(async (flags: PeerFlags & StreamSettings) => {
    const options = toEnterOptions(flags)
    await (await import('../stream/run.js')).runStream(options, flags)
  })
}
