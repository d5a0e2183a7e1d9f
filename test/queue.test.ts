// The built command, with a real Redis on loopback.
import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { findOnPath } from '../scripts/programs.js'
import { freePort } from './processes.js'

const CLI = join(import.meta.dirname, '../dist/node/vorld.js')
const REDIS = findOnPath(['redis-server'])
const folder = mkdtempSync(join(tmpdir(), 'vorld-queue-'))
const children: ChildProcess[] = []
afterAll(() => {
  for (const child of children) child.kill('SIGKILL')
  rmSync(folder, { recursive: true })
})

function start(program: string, args: string[]) {
  const child = spawn(program, args, { cwd: folder })
  children.push(child)
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', chunk => (output += chunk))
  const ended = once(child, 'close').then(([status]) => ({ status, output }))
  return { child, ended, says: (text: string) => expect.poll(() => output, { interval: 10 }).toContain(text) }
}

const vorld = (line: string) => start(process.execPath, [CLI, ...line.split(' ')])

test.skipIf(!REDIS)(
  'two workers, one killed in the middle of a run, give the same tables as a local sweep',
  { tags: 'long' },
  async () => {
    writeFileSync(
      join(folder, 'small.yaml'),
      'duration: 8\nseeds: 2\nsweep: { peers: [8, 12], protocol: [vorld, server] }'
    )
    const port = await freePort()
    const queue = `--queue redis://127.0.0.1:${port}`
    const redis = start(REDIS!, ['--port', String(port), '--bind', '127.0.0.1', '--save', ''])
    await redis.says('Ready to accept connections')
    const [doomed, queued] = [
      vorld(`worker ${queue} --jobs 1`),
      vorld(`experiment small.yaml --out queued ${queue} --json`)
    ]
    await doomed.says('running')
    doomed.child.kill('SIGKILL')
    const [, cutOff] = [...(await doomed.ended).output.matchAll(/running (\w+)/g)].at(-1)!
    const [heir, local] = [vorld(`worker ${queue} --jobs 1`), vorld('experiment small.yaml --out local --jobs 1')]
    expect(await queued.ended).toEqual({ status: 0, output: expect.stringContaining('{"runs":8,') })
    await heir.says(`finished ${cutOff}`)
    expect((await local.ended).status).toBe(0)
    for (const table of ['results.csv', 'over-time.csv'])
      expect(readFileSync(join(folder, 'queued', table), 'utf8')).toBe(
        readFileSync(join(folder, 'local', table), 'utf8')
      )
    heir.child.kill('SIGTERM')
    expect((await heir.ended).status).toBe(0)
    redis.child.kill('SIGKILL')
    await redis.ended
    expect(await vorld(`worker ${queue}`).ended).toEqual({
      status: 1,
      output: expect.stringContaining('cannot reach Redis')
    })
  }
)
