// `vorld peer --rpc` processes with data folders, for long runs. They leave when this process ends.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { ROOT } from './run.js'

export const VORLD = join(ROOT, 'dist/bin/vorld.js')
export const FOLDER = mkdtempSync(join(tmpdir(), 'vorld-run-'))
/** @type {Set<import('node:child_process').ChildProcess>} */
const children = new Set()

process.on('SIGINT', () => process.exit(130))
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL')
  rmSync(FOLDER, { recursive: true, force: true, maxRetries: 5 })
})

/**
 * @typedef {object} RpcPeer
 * @property {string} id
 * @property {string} invite
 * @property {number} pid
 * @property {(method: string, params?: object) => Promise<any>} call rejects with an error that has a `reason`
 * @property {() => Promise<unknown>} kill
 */

/**
 * Equal names share a data folder.
 * @param {string} name
 * @param {string[]} flags
 * @param {{ prefix: string[] }} [host] the command that runs a program on another host
 * @returns {Promise<RpcPeer>}
 */
export async function startPeer(name, flags, host = { prefix: [] }) {
  const [command, ...args] = [
    ...host.prefix,
    process.execPath,
    VORLD,
    'peer',
    '--rpc',
    '--data',
    join(FOLDER, name),
    ...flags
  ]
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] })
  children.add(child)
  /** @type {Map<number | string, PromiseWithResolvers<any>>} */
  const waiting = new Map()
  const killed = () => Object.assign(new Error(`${name} has ended`), { reason: 'ended' })
  const answer = (/** @type {number | string} */ key) =>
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
    else waiting.get(id)?.resolve(result)
    waiting.delete(id)
  })
  let calls = 0
  return {
    ...(await answer('ready')),
    pid: child.pid,
    host,
    call(method, params) {
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++calls, method, params })}\n`)
      return answer(calls)
    },
    kill() {
      child.kill('SIGKILL')
      return ended
    }
  }
}

/**
 * A new world with a radius of 50 m, and `count` peers in it.
 * @param {string} prefix
 * @param {number} count
 * @param {(index: number) => number[]} placeOf
 */
export async function gather(prefix, count, placeOf) {
  /** @type {RpcPeer[]} */
  const peers = []
  for (let index = 0; index < count; index++) {
    const way = index === 0 ? ['--world', 'empty', '--aoi', '50'] : ['--join', peers[index - 1].invite]
    peers.push(await startPeer(`${prefix}${index}`, [...way, '--at', placeOf(index).join()]))
  }
  return peers
}

/**
 * Asks until nothing is amiss, or time is up, and returns what is still amiss.
 * @param {number} seconds
 * @param {() => Promise<string[]>} findFaults
 */
export async function settled(seconds, findFaults) {
  for (const deadline = performance.now() + 1000 * seconds; ; await sleep(200)) {
    const faults = await findFaults().catch(error => [String(error)])
    if (faults.length === 0 || performance.now() > deadline) return faults
  }
}

/**
 * So far, by Linux's count in hundredths.
 * @param {number} pid
 */
export function cpuSecondsOf(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13).map(Number)
  return (user + system) / 100
}
