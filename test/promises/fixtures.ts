import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { unzipSync } from 'fflate'
import { ROOT, scratchFolder } from '../processes.js'

export const STORED = join(ROOT, 'test/promises/stored')

/** Into a folder that goes when the test ends. */
export function unpacked(zip: string): string {
  const folder = scratchFolder()
  for (const [name, bytes] of Object.entries(unzipSync(readFileSync(zip)))) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), bytes)
  }
  return folder
}
