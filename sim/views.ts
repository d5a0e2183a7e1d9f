import { closeSync, openSync, statSync, writeFileSync } from 'node:fs'
import { InputError, withFile } from './kernel/errors.js'
import type { View } from './run.js'

const BUFFER_LENGTH = 1 << 16

/** Writes views as one JSON object a line. */
export class ViewFile {
  private readonly file: number
  private buffered = ''

  /** `inputs` are the files that must not be written over, by what they are. */
  constructor(
    private readonly path: string,
    inputs: Readonly<Record<string, unknown>> = {}
  ) {
    for (const [what, input] of Object.entries(inputs)) {
      if (typeof input === 'string' && withFile('write', path, () => isSameFile(path, input)))
        throw new InputError(`cannot write ${path}: it is the ${what}`)
    }
    this.file = withFile('write', path, () => openSync(path, 'w'))
  }

  write(view: View): void {
    this.buffered += `${JSON.stringify(view)}\n`
    if (this.buffered.length > BUFFER_LENGTH) this.flush()
  }

  close(): void {
    this.flush()
    closeSync(this.file)
  }

  private flush(): void {
    withFile('write', this.path, () => writeFileSync(this.file, this.buffered))
    this.buffered = ''
  }
}

function isSameFile(...paths: [string, string]): boolean {
  const [a, b] = paths.map(path => statSync(path, { throwIfNoEntry: false, bigint: true }))
  return a !== undefined && a.isFile() && a.dev === b?.dev && a.ino === b.ino
}
