// The processes that run a swarm's peers.
import { fork, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import type { Request, Reply } from './requests.js'
import type { Handlers } from './child.js'

type Answer<Name extends keyof Handlers> = Awaited<ReturnType<Handlers[Name]>>

export class Processes {
  /** Rejects if a process ends before `stop`. */
  readonly broken: Promise<never>
  private readonly children: ChildProcess[]
  private readonly outboxes: Request[][]
  private readonly awaited = new Map<number, (reply: Reply) => void>()
  private tickets = 0
  private isFlushDue = false

  constructor(readonly size: number) {
    // Standard output is the command's own.
    const start = (): ChildProcess => fork(new URL('./child.js', import.meta.url), { stdio: ['ignore', 2, 2, 'ipc'] })
    this.children = Array.from({ length: size }, start)
    this.outboxes = this.children.map(() => [])
    this.broken = new Promise((_, reject) => {
      for (const child of this.children) {
        child.on('error', reject)
        child.once('exit', (code, signal) =>
          reject(new Error(`a process of the swarm ended by ${signal ?? `status ${code}`}`))
        )
      }
    })
    this.broken.catch(() => {})
  }

  async start(): Promise<void> {
    await Promise.race([this.broken, Promise.all(this.children.map(child => once(child, 'message')))])
    for (const child of this.children) child.on('message', (reply: Reply) => this.awaited.get(reply.ticket)?.(reply))
  }

  /** Calls a handler in the agent's process, which is that of its number modulo `size`. */
  tell<Name extends keyof Handlers>(name: Name, ...args: Parameters<Handlers[Name]>): void {
    this.post(args[0], { name, args })
  }

  ask<Name extends keyof Handlers>(name: Name, ...args: Parameters<Handlers[Name]>): Promise<Answer<Name>> {
    const ticket = this.tickets++
    this.post(args[0], { name, args, ticket })
    return new Promise((resolve, reject) =>
      this.awaited.set(ticket, reply => {
        this.awaited.delete(ticket)
        if ('error' in reply) reject(new Error(reply.error))
        else resolve(reply.value as Answer<Name>)
      })
    )
  }

  stop(): void {
    for (const child of this.children) child.kill('SIGKILL')
  }

  /** Requests of one turn of the event loop share a message. */
  private post(agent: number, request: Request): void {
    this.outboxes[agent % this.size].push(request)
    if (!this.isFlushDue) setImmediate(() => this.flush())
    this.isFlushDue = true
  }

  private flush(): void {
    this.isFlushDue = false
    for (const [index, child] of this.children.entries())
      if (this.outboxes[index].length > 0 && child.connected) child.send(this.outboxes[index].splice(0))
  }
}
