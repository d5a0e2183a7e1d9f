// A Chromium process, with a profile that lasts no longer than it does.
import { spawn, type ChildProcess } from 'node:child_process'
import { mkdtempSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Readable, Writable } from 'node:stream'
import { CHROMIUM_NAMES } from '../../../scripts/chromium-traits.js'
import { findOnPath, namedProgram } from '../../../scripts/programs.js'
import { within } from '../../../src/async/signals.js'
import { UsageError } from '../../terminal/usage-error.js'
import { DevTools } from './devtools.js'
import { SWITCHES } from './switches.js'

const START_MS = 60_000
const MAX_LOG_LENGTH = 8192
const IS_WINDOWS = process.platform === 'win32'
/** If this process is killed, Chromium ends with its pipe, and the shell is left to remove the folder. */
const THEN_REMOVE = '"$@"; exec 3>&- 4>&-; sleep 1; rm -rf -- "$0"'

export interface Program {
  path: string
  hasSandbox: boolean
}

/** It has no display, session bus or sound server to reach, and none of the operator's secrets. */
function environmentIn(folder: string): NodeJS.ProcessEnv {
  const isKept = /^(PATH|LANG|TZ|LD_LIBRARY_PATH|FONTCONFIG_\w+|CHROME_DEVEL_SANDBOX|SystemRoot)$/i
  const kept = Object.entries(process.env).filter(([name]) => isKept.test(name))
  return { ...Object.fromEntries(kept), HOME: folder, TMPDIR: folder, TEMP: folder }
}

export class Chromium {
  readonly devTools: DevTools
  /** Resolves when it ends, for any reason. */
  readonly ended: Promise<void>
  private readonly folder = mkdtempSync(join(tmpdir(), 'vorld-stream-'))
  private readonly child: ChildProcess
  private log = ''

  /** All that it fetches goes to the proxy on that port of loopback. */
  constructor({ path, hasSandbox }: Program, proxyPort: number) {
    const own = [`--user-data-dir=${join(this.folder, 'profile')}`, `--proxy-server=127.0.0.1:${proxyPort}`]
    const line = [path, ...SWITCHES, ...own, ...(hasSandbox ? [] : ['--no-sandbox'])]
    const [command, ...args] = IS_WINDOWS ? line : ['/bin/sh', '-c', THEN_REMOVE, this.folder, ...line]
    this.child = spawn(command, args, {
      env: environmentIn(this.folder),
      // A process group of its own, which one signal ends.
      detached: !IS_WINDOWS,
      stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe']
    })
    this.child.on('error', ({ message }) => (this.log += message))
    const [, , errors, output, input] = this.child.stdio as [null, null, Readable, Writable, Readable]
    errors.setEncoding('utf8').on('data', (text: string) => (this.log = (this.log + text).slice(0, MAX_LOG_LENGTH)))
    this.devTools = new DevTools(output, input)
    this.ended = new Promise(resolve => input.on('close', resolve))
  }

  /** The line of its log that best says why it failed. */
  get complaint(): string {
    const lines = this.log.trim().split('\n')
    return (lines.find(line => /FATAL|sandbox/.test(line)) ?? lines.at(-1)!).replace(/^\[.*?\] /, '')
  }

  async stop(): Promise<void> {
    const { pid, exitCode, signalCode } = this.child
    this.devTools.close()
    try {
      if (pid !== undefined && (exitCode ?? signalCode) === null) process.kill(IS_WINDOWS ? pid : -pid, 'SIGKILL')
    } catch {
      // It has just ended.
    }
    await this.ended
    await rm(this.folder, { recursive: true, force: true, maxRetries: 10 })
  }
}

export function findProgram(hasSandbox: boolean): Program {
  if (hasSandbox && process.getuid?.() === 0)
    throw new UsageError("Chromium's sandbox does not work for root: run this as another user, or add --no-sandbox")
  const path = namedProgram('VORLD_CHROMIUM') ?? findOnPath(CHROMIUM_NAMES)
  if (path) return { path, hasSandbox }
  throw new Error('streaming needs Chromium: install it on PATH, or set VORLD_CHROMIUM to its program')
}

/** So that the operator learns of a Chromium that cannot start, and not the first viewer. */
export async function tryOut(program: Program, proxyPort: number, signal: AbortSignal): Promise<void> {
  const chromium = new Chromium(program, proxyPort)
  const asked = within(START_MS, signal, () => chromium.devTools.session().send('Browser.getVersion'))
  const [{ status }] = await Promise.allSettled([asked])
  await chromium.stop()
  if (status === 'rejected' && !signal.aborted)
    throw new Error(`${program.path} did not start: ${chromium.complaint || 'it gave no reason'}`)
}
