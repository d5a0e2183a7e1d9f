// A hash of a module and of all that it imports. Node itself finds those, by loading the module in another process.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { dirname, relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import { InputError, withFile } from '../../sim/index.js'

/** The same wherever the files and their packages are installed. */
export function moduleHash(path: string): string {
  const [entry, ...imported] = filesLoadedBy(path)
  const lines = [entry, ...imported].map(file => {
    const name = relative(dirname(entry), file)
      .replaceAll('\\', '/')
      .replace(/^.*node_modules\//, '')
    return `${name} ${sha256(withFile('read', file, () => readFileSync(file)))}`
  })
  return sha256([...new Set(lines)].sort().join('\n'))
}

function filesLoadedBy(path: string): string[] {
  const child = fileURLToPath(new URL('./child.js', import.meta.url))
  const { status, output } = spawnSync(process.execPath, [child, path], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity
  })
  if (status !== 0) throw new InputError(`cannot load ${path}`)
  return [...new Set(output[3]!.split('\0').slice(0, -1))]
}

const sha256 = (content: string | Uint8Array): string => createHash('sha256').update(content).digest('hex')
