// Runs vitest with these arguments, once there is Chromium, and Firefox, Redis and tshark if they can be had.
import { provideChromium } from './chromium.js'
import { provideFirefox } from './firefox.js'
import { onLoopback } from './loopback.js'
import { findOnPath, installWithApt } from './programs.js'
import { fail, run } from './run.js'

try {
  provideChromium()
  provideFirefox()
} catch (error) {
  fail(error instanceof Error ? error.message : String(error))
}
for (const name of ['redis-server', 'tshark']) if (!findOnPath([name])) installWithApt(name)
// Only the long tests make telephone calls.
if (process.argv.includes('long')) {
  if (!findOnPath(['baresip'])) installWithApt('baresip-core')
  if (!findOnPath(['sipp'])) installWithApt('sip-tester')
}
const [command, ...args] = onLoopback([
  process.execPath,
  'node_modules/vitest/vitest.mjs',
  'run',
  ...process.argv.slice(2)
])
process.exitCode = run(command, args) ? 0 : 1
