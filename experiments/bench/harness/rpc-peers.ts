// `vorld peer --rpc` processes with data folders, for long runs. They are killed when this process ends.
import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve as resolvePath } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { ROOT } from '../../../scripts/run.js'
import type { Avatar, Stats, View, WorldObject } from '../../../src/index.js'

export const VORLD = join(ROOT, 'dist/node/vorld.js')
export const FOLDER = mkdtempSync(join(tmpdir(), 'vorld-run-'))
const children = new Set<ChildProcess>()

// The first process of a namespace gets no signal that it does not ask for.
process.on('SIGINT', () => process.exit(130))
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL')
  rmSync(FOLDER, { recursive: true, force: true, maxRetries: 5 })
})

type Results = Record<'spawn' | 'object', WorldObject> & { look: View; stats: Stats; avatar: Avatar; count: number }

/** Rejects with an error that has a `reason`. */
export type Call = <Method extends string>(
  method: Method,
  params?: object
) => Promise<Method extends keyof Results ? Results[Method] : unknown>

export interface RpcPeer extends Record<'id' | 'invite' | 'url', string> {
  pid: number
  call: Call
  kill: () => Promise<unknown>
  leave: () => Promise<unknown>
}

/** Equal names share a data folder. `prefix` is the command that runs a program on another host. */
export async function startPeer(
  name: string,
  flags: string[],
  { prefix = [], vorld = VORLD }: { prefix?: string[]; vorld?: string } = {}
): Promise<RpcPeer> {
  const peer = [process.execPath, vorld, 'peer', '--rpc', '--data', resolvePath(FOLDER, name), ...flags]
  const [command, ...args] = [...prefix, ...peer]
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] })
  children.add(child)
  const waiting = new Map<number | string, { resolve: (result: never) => void; reject: (error: Error) => void }>()
  const killed = (): Error => Object.assign(new Error(`${name} has ended`), { reason: 'ended' })
  const answer = <T>(key: number | string): Promise<T> =>
    new Promise((resolve, reject) => (children.has(child) ? waiting.set(key, { resolve, reject }) : reject(killed())))
  const ended = once(child, 'close').then(() => {
    children.delete(child)
    for (const { reject } of waiting.values()) reject(killed())
  })
  child.stdin.on('error', () => {})
  createInterface({ input: child.stdout }).on('line', line => {
    // A kill may cut the last line short.
    if (!line.endsWith('}')) return
    const { id = 'ready', params, result = params, error } = JSON.parse(line)
    if (error) waiting.get(id)?.reject(Object.assign(new Error(error.message), error.data))
    else waiting.get(id)?.resolve(result as never)
    waiting.delete(id)
  })
  let calls = 0
  return {
    ...(await answer<RpcPeer>('ready')),
    pid: child.pid!,
    call(method, params) {
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++calls, method, params })}\n`)
      return answer(calls)
    },
    kill() {
      child.kill('SIGKILL')
      return ended
    },
    leave() {
      child.stdin.end()
      return ended
    }
  }
}

/** A new world with a radius of 50 m, and `count` peers in a row, 5 m apart. */
export async function gather(prefix: string, count: number): Promise<RpcPeer[]> {
  const peers: RpcPeer[] = []
  for (let index = 0; index < count; index++) {
    const way = index === 0 ? ['--world', 'empty', '--aoi', '50'] : ['--join', peers[index - 1].invite]
    peers.push(await startPeer(`${prefix}${index}`, [...way, '--at', `${5 * index},0,0`]))
  }
  return peers
}

/** Polls until there are no faults or time is up, and returns the faults that remain. */
export async function settled(seconds: number, findFaults: () => Promise<string[]>): Promise<string[]> {
  for (const deadline = performance.now() + 1000 * seconds; ; await sleep(200)) {
    const faults = await findFaults().catch(error => [String(error)])
    if (faults.length === 0 || performance.now() > deadline) return faults
  }
}

/** Whether the test comes true within that time. */
export async function eventually(seconds: number, test: () => unknown): Promise<boolean> {
  return (await settled(seconds, async () => ((await test()) ? [] : ['not yet']))).length === 0
}
