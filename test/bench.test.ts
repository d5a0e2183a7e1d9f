import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { ROOT } from './processes.js'

const bench = (...args: string[]): Promise<{ stdout: string }> =>
  promisify(execFile)(process.execPath, [join(ROOT, 'dist/experiments/bench/features/bench.js'), ...args])

test('the benchmark runs the cases that are named on two builds, and refuses an unknown one', async () => {
  const { stdout } = await bench('import', 'command', 'small', '--against', ROOT)
  const [, , ...rows] = stdout.trim().split('\n')
  expect(rows).toEqual([expect.stringMatching(/^import +command +2,000 triangles( +[\d,.]+){3} /)])
  await expect(bench('lookk')).rejects.toThrow('there is no case lookk')
})
