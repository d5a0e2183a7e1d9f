// Runs vitest with these arguments, once there is a browser.
import { provideChromium } from './chromium.js'
import { onLoopback } from './loopback.js'
import { fail, run } from './run.js'

try {
  provideChromium()
} catch (error) {
  fail(error instanceof Error ? error.message : String(error))
}
const [command, ...args] = onLoopback([
  process.execPath,
  'node_modules/vitest/vitest.mjs',
  'run',
  ...process.argv.slice(2)
])
process.exitCode = run(command, args) ? 0 : 1
