// Real processes for tests. Whatever a test starts or makes here is removed when it ends.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished } from 'vitest'

export const ROOT = fileURLToPath(new URL('..', import.meta.url))
export const VORLD = join(ROOT, 'dist/bin/vorld.js')

export class Running {
  stdout = ''
  stderr = ''
  readonly child: ChildProcessWithoutNullStreams
  /** The exit code, or the signal that ended it. */
  readonly ended: Promise<number | string>
  #hasEnded = false

  constructor(args: string[], cwd = ROOT) {
    this.child = spawn(process.execPath, args, { cwd })
    this.child.stdout.setEncoding('utf8').on('data', (text: string) => (this.stdout += text))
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
    await expect.poll(() => this.#hasEnded || pattern.test(this.stdout), { interval: 10 }).toBe(true)
    const match = pattern.exec(this.stdout)
    if (!match) throw new Error(`ended without printing ${pattern}: ${this.stdout}${this.stderr}`)
    return match[0]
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

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'vorld-test-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}
