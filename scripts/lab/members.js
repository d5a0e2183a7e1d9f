// Programs of the lab's own on its hosts, which answer questions from it.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { check } from './score.js'

/** Resolves once the program has called `serve`, with what it has said there. A failure or any complaint fails the case. */
export async function startMember({ prefix }, url, settings) {
  const [command, ...args] = [...prefix, process.execPath, '--expose-gc', fileURLToPath(url), JSON.stringify(settings)]
  const child = spawn(command, args, { stdio: ['ignore', 'ignore', 'pipe', 'ipc'] })
  child.stderr.on('data', text => check(false, `a member complained: ${text}`))
  const ended = once(child, 'close').then(([code, signal]) => {
    if (code || (signal && !child.killed)) check(false, `a member ended with ${signal ?? `code ${code}`}`)
  })
  const answer = async () => (await Promise.race([once(child, 'message'), ended]))?.[0]
  const ready = await answer()
  if (!ready) throw new Error('a member did not start')
  return {
    ...ready,
    pid: child.pid,
    /** One question at a time. */
    ask: question => (child.send(question), answer()),
    kill: () => (child.kill('SIGKILL'), ended)
  }
}

export const ownSettings = () => JSON.parse(process.argv[2])

export function serve(ready, answers) {
  process.on(
    'message',
    question => void Promise.resolve(answers[question]()).then(answer => process.send(answer ?? {}))
  )
  process.send(ready)
}
