// One peer to a data folder. Each contender leaves a claim named after its process, then looks for others' claims: so
// two never both win, and the claim of a process that was killed counts for nothing.
import { randomBytes } from 'node:crypto'
import { readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { VorldError } from '../errors.js'

/** Two that start together see each other and both step back, so each tries again after a pause of its own. */
const ATTEMPTS = 4
const MAX_PAUSE_MS = 60
const UNKNOWN_START = '0'

/** When a process started, where the system tells: this exposes a process id that was used again. */
async function startOf(pid: number): Promise<string> {
  const stat = await readFile(`/proc/${pid}/stat`, 'latin1').catch(() => undefined)
  if (stat === undefined) return UNKNOWN_START
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  return fields[0] === 'Z' ? 'ended' : fields[19]
}

async function isRunning(pid: number, start: string): Promise<boolean> {
  try {
    process.kill(pid, 0)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') return false
  }
  return [start, UNKNOWN_START].includes(await startOf(pid))
}

/** The process that holds another claim; clears away dead ones. */
async function findRival(folder: string, own: string): Promise<number | undefined> {
  for (const name of await readdir(folder)) {
    const match = /^lock-([1-9]\d*)-(\d+)-\w+$/.exec(name)
    if (!match || name === own) continue
    if (await isRunning(Number(match[1]), match[2])) return Number(match[1])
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
