// Other people's files, which stay outside the project. Tests that need them are skipped where they are absent.
import { existsSync } from 'node:fs'
import { join } from 'node:path'

export const SAMPLES = join(import.meta.dirname, '../../../shared/samples')
export const lacksSamples = !existsSync(SAMPLES)
