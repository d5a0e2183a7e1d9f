import type { Avatar } from '../src/api/types.js'
import { Running, VORLD } from './processes.js'

export interface Message<Result = unknown> {
  id?: number | string | null
  method?: string
  params?: unknown
  result: Result
  error?: { code: number; message: string; data?: { reason: string; why?: string } }
}

/** A `vorld peer --rpc` process. */
export class RpcPeer extends Running {
  ready = { id: '', invite: '', url: '' }
  #calls = 0

  /** Every whole line so far. Anything on standard output that is not JSON fails the test. */
  get messages(): Message[] {
    return this.stdout
      .split('\n')
      .slice(0, -1)
      .map(line => JSON.parse(line))
  }

  async call<Result>(method: string, params?: unknown): Promise<Message<Result>> {
    const id = `call ${++this.#calls}`
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`)
    return JSON.parse(await this.printed(new RegExp(`^.*"id":"${id}".*\n`, 'm')))
  }

  async look(): Promise<Avatar[]> {
    return (await this.call<{ peers: Avatar[] }>('look')).result.peers
  }

  async namesInView(): Promise<string[]> {
    return (await this.look()).map(({ name }) => name).sort()
  }

  notifications(method: string): unknown[] {
    return this.messages.filter(message => message.method === method).map(({ params }) => params)
  }
}

export async function startPeer(flags: string[], program = VORLD): Promise<RpcPeer> {
  const peer = new RpcPeer([program, 'peer', '--rpc', ...flags])
  peer.ready = JSON.parse(await peer.printed(/^.*\n/)).params
  return peer
}
