// The lab's own programs on its hosts, which answer its questions over IPC.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { check } from './score.js'

export interface Member {
  id: string
  invite?: string
  pid: number
  /** One question at a time. */
  ask: <Answer>(question: string) => Promise<Answer>
  kill: () => Promise<void>
}

/** Resolves once the program has called `serve`. If it fails or writes to standard error, so does the case. */
export async function startMember({ prefix }: { prefix: string[] }, url: URL, settings: object): Promise<Member> {
  const [command, ...args] = [...prefix, process.execPath, '--expose-gc', fileURLToPath(url), JSON.stringify(settings)]
  const child = spawn(command, args, { stdio: ['ignore', 'ignore', 'pipe', 'ipc'] })
  child.stderr!.on('data', text => check(false, `a member complained: ${text}`))
  const ended = once(child, 'close').then(([code, signal]) => {
    if (code || (signal && !child.killed)) check(false, `a member ended with ${signal ?? `code ${code}`}`)
  })
  const answer = async <T>(): Promise<T> => (await Promise.race([once(child, 'message'), ended]))?.[0]
  const ready = await answer<Member | undefined>()
  if (!ready) throw new Error('a member did not start')
  return {
    ...ready,
    pid: child.pid!,
    ask: question => (child.send(question), answer()),
    kill: () => (child.kill('SIGKILL'), ended)
  }
}

export const ownSettings = <Settings>(): Settings => JSON.parse(process.argv[2])

export function serve(ready: Partial<Member>, answers: Record<string, () => unknown>): void {
  const reply = async (question: string): Promise<boolean> => process.send!((await answers[question]()) ?? {})
  process.on('message', (question: string) => void reply(question))
  process.send!(ready)
}
