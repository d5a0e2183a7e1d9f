// A lock file, so that a data folder has one peer. Each contender leaves a claim named after its process, then looks for others' claims: so
// two never both win, and the claim of a process that was killed counts for nothing.
import { execFile } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { readdir, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { VorldError } from '../api/errors.js'
import { ignore } from '../async/signals.js'

/** Two that start together see each other and both step back, so each tries again after a pause of its own. */
const ATTEMPTS = 4
const MAX_PAUSE_MS = 60
const UNKNOWN_START = '0'
/** FAT keeps a file's time to 2 s, and a clock may be set back a little. */
const CLOCK_SLACK_MS = 5000
const ASK_LIMIT_MS = 10_000

/** When a process started, where the system tells: this exposes a process id that was used again. */
async function startOf(pid: number): Promise<string> {
  const text = await readFile(`/proc/${pid}/stat`, 'latin1').catch(() => undefined)
  if (text === undefined) return UNKNOWN_START
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ')
  return fields[0] === 'Z' ? 'ended' : fields[19]
}

/** The same by the wall clock, where there is no `/proc`. NaN if the system does not tell. */
async function startMsOf(pid: number): Promise<number> {
  const [program, ...words] =
    process.platform === 'win32'
      ? [
          'powershell.exe',
          '-NoProfile',
          '-Command',
          `(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CreationDate.ToUniversalTime().ToString('s')`
        ]
      : ['ps', '-o', 'lstart=', '-p', String(pid)]
  const options = { env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' }, timeout: ASK_LIMIT_MS, windowsHide: true }
  const answer = await promisify(execFile)(program, words, options).catch(ignore)
  return answer ? Date.parse(`${answer.stdout.trim()}Z`) : NaN
}

async function isRunning(pid: number, start: string, claim: string): Promise<boolean> {
  try {
    process.kill(pid, 0)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') return false
  }
  const actual = await startOf(pid)
  if (actual !== UNKNOWN_START) return actual === start
  // A process that started after the claim was made did not make it.
  const made = await stat(claim).catch(ignore)
  return !!made && !((await startMsOf(pid)) > made.mtimeMs + CLOCK_SLACK_MS)
}

/** The process that holds another claim; clears away dead ones. */
async function findRival(folder: string, own: string): Promise<number | undefined> {
  for (const name of await readdir(folder)) {
    const match = /^lock-([1-9]\d*)-(\d+)-\w+$/.exec(name)
    if (!match || name === own) continue
    if (await isRunning(Number(match[1]), match[2], join(folder, name))) return Number(match[1])
    await rm(join(folder, name), { force: true })
  }
  return undefined
}

/** Returns the function that unlocks. */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const name = `lock-${process.pid}-${await startOf(process.pid)}-${randomBytes(4).toString('hex')}`
  const unlock = (): Promise<void> => rm(join(folder, name), { force: true })
  for (let attempt = 1; ; attempt++) {
    await writeFile(join(folder, name), '', { mode: 0o600 })
    const rival = await findRival(folder, name)
    if (rival === undefined) return unlock
    await unlock()
    if (attempt === ATTEMPTS) {
      throw new VorldError('data-in-use', `The data folder ${folder} is in use by another peer (process ${rival}).`)
    }
    await sleep(Math.random() * MAX_PAUSE_MS)
  }
}
