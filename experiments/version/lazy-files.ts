// The files that a run may import only when it needs them, which loading its first module does not reveal.
import { readdirSync } from 'node:fs'
import { join } from 'node:path'

const SIMULATING_FOLDERS = ['overlay', 'src', 'sim', 'experiments/jobs']

export function lazyFiles(): string[] {
  return SIMULATING_FOLDERS.map(name => join(import.meta.dirname, '../..', name)).flatMap(folder =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter(file => file.endsWith('.js'))
      .map(file => file.replaceAll('\\', '/'))
      .sort()
      .map(file => join(folder, file))
  )
}
