// A peer behind the library or JSON-RPC. Each runs the same tasks, as a page does.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import type * as Vorld from '../../../src/index.js'
import { startPeer } from '../harness/rpc-peers.js'
import type { Build } from './builds.js'

export type Library = typeof Vorld

/** It is sent as text to where the peer is, so it can use nothing but its parameters. */
type Task<Input, Result> = (peer: Vorld.Peer, input: Input, library: Library) => Result | Promise<Result>

export interface User extends Record<'invite' | 'url', string> {
  run<Input, Result>(task: Task<Input, Result>, input: Input): Promise<Result>
  leave(): Promise<unknown>
  kill(): Promise<unknown>
}

/** With neither `scene` nor `via`, it reopens `data`. */
export interface Entry {
  data: string
  scene?: string
  via?: User
}

export async function libraryUser({ library }: Build, { data, scene, via }: Entry): Promise<User> {
  const options: Vorld.EnterOptions = { data, at: [0, 0, 0], invite: via?.invite, world: scene ? { scene } : undefined }
  const program = new URL('library-user.js', import.meta.url)
  const child = fork(program, [library, JSON.stringify(options)], { serialization: 'advanced' })
  const ended = once(child, 'exit')

  async function answer<Result>(): Promise<Result> {
    const [message] = await Promise.race([once(child, 'message'), ended.then(() => [])])
    if (!message) throw new Error('a program that uses the library has ended')
    return message.result
  }

  return {
    ...(await answer<User>()),
    run: (task, input) => (child.send({ task: String(task), input }), answer()),
    leave: () => (child.disconnect(), ended),
    kill: () => (child.kill('SIGKILL'), ended)
  }
}

export async function rpcUser({ command }: Build, { data, scene, via }: Entry): Promise<User> {
  const way = via ? ['--join', via.invite] : scene ? ['--world', scene] : []
  const { call, ...process } = await startPeer(data, [...way, '--at', '0,0,0'], { vorld: command })
  /** As much of a `Peer` as the tasks use. They await all of it. */
  const peer = {
    look: () => call('look'),
    spawn: (options: object) => call('spawn', options),
    object: (id: string) => ({
      set: (changes: object) => call('set', { id, ...changes }),
      remove: () => call('remove', { id })
    })
  }
  return { ...process, run: async (task, input) => task(peer as never, input, undefined as never) }
}
