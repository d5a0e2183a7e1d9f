// Real processes for tests. Whatever a test starts or makes here is removed when it ends.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'

export const ROOT = fileURLToPath(new URL('..', import.meta.url))
export const VORLD = join(ROOT, 'dist/node/vorld.js')

const PRINT_LIMIT_MS = 30_000

export class Running {
  stdout = ''
  stderr = ''
  readonly child: ChildProcessWithoutNullStreams
  /** The exit code, or the signal that ended it. */
  readonly ended: Promise<number | string>
  #hasEnded = false
  /** Resolves when standard output next grows. */
  #more: Promise<unknown>

  constructor(args: string[], cwd = ROOT) {
    this.child = spawn(process.execPath, args, { cwd })
    this.child.stdout.setEncoding('utf8').on('data', (text: string) => {
      this.stdout += text
      this.#more = once(this.child.stdout, 'data')
    })
    this.#more = once(this.child.stdout, 'data')
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => (this.stderr += text))
    this.child.stdin.on('error', () => {})
    this.ended = once(this.child, 'close').then(([code, signal]) => {
      this.#hasEnded = true
      return code ?? signal
    })
    onTestFinished(() => this.stop('SIGKILL').then(() => {}))
  }

  /** Waits until standard output matches, and returns the match. */
  async printed(pattern: RegExp): Promise<string> {
    const deadline = AbortSignal.timeout(PRINT_LIMIT_MS)
    const late = once(deadline, 'abort')
    for (;;) {
      const match = pattern.exec(this.stdout)
      if (match) return match[0]
      if (this.#hasEnded || deadline.aborted) throw new Error(`did not print ${pattern}: ${this.stdout}${this.stderr}`)
      await Promise.race([this.#more, this.ended, late])
    }
  }

  stop(signal: NodeJS.Signals): Promise<number | string> {
    this.child.kill(signal)
    return this.ended
  }
}

/** Runs `vorld` to its end. */
export async function vorld(...args: string[]): Promise<{ code: number | string; stdout: string; stderr: string }> {
  const running = new Running([VORLD, ...args])
  running.child.stdin.end()
  return { code: await running.ended, stdout: running.stdout, stderr: running.stderr }
}

/** Each worker has a range of its own, below those that the system hands out, so nobody takes a port before its test does. */
let nextPort = 20_000 + 500 * Number(process.env.VITEST_POOL_ID)

export async function freePort(): Promise<number> {
  const port = nextPort++
  const server = createServer().listen(port, '127.0.0.1')
  try {
    await once(server, 'listening')
  } catch {
    return freePort()
  }
  await once(server.close(), 'close')
  return port
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'vorld-test-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}
