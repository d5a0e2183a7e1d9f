// One build's turn at one story: its stopwatch, its files and its users.
import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { familyCpuSeconds } from '../harness/cpu.js'
import { FOLDER } from '../harness/rpc-peers.js'
import type { Build } from './builds.js'
import type { Inputs } from './inputs.js'
import type { User } from './users.js'

export const FEATURES = [
  ...(['start', 'join', 'reopen', 'look', 'spawn', 'edit', 'remove', 'transfer', 'frame'] as const),
  ...(['export', 'restore', 'import', 'check'] as const)
]
export const INTERFACES = ['library', 'rpc', 'command', 'page'] as const
export const SIZES = ['small', 'large'] as const

export type Feature = (typeof FEATURES)[number]
export type Interface = (typeof INTERFACES)[number]
export type Size = (typeof SIZES)[number]

/** Steps that build on each other. Each trial of a story has a world of its own. */
export interface Story {
  through: Interface
  features: Feature[]
  tell: (trial: Trial, inputs: Inputs) => Promise<void>
}

export interface Timing {
  feature: Feature
  input: string
  ms: number
  /** Of all processes together. */
  cpuMs?: number
  remark?: string
}

/** An earlier step's work has ended once the processes take under a fifth of a core. A page never rests. */
const REST = { share: 0.2, stepMs: 150, mostSteps: 14 }

async function rest(): Promise<void> {
  for (let step = 0; step < REST.mostSteps; step++) {
    const before = familyCpuSeconds()
    await sleep(REST.stepMs)
    if (!(1000 * (familyCpuSeconds() - before) > REST.share * REST.stepMs)) return
  }
}

export class Trial {
  readonly #folder = mkdtempSync(join(FOLDER, 'trial-'))
  readonly #users: User[] = []

  constructor(
    readonly build: Build,
    readonly through: Interface,
    readonly features: readonly Feature[],
    readonly timings: Timing[]
  ) {}

  async play({ tell }: Story, inputs: Inputs): Promise<void> {
    try {
      await tell(this, inputs)
    } finally {
      await Promise.all(this.#users.map(user => user.kill()))
      rmSync(this.#folder, { recursive: true })
    }
  }

  wants(feature: Feature): boolean {
    return this.features.includes(feature)
  }

  /** A step that later ones need. It runs in any case. */
  async step<T>(feature: Feature, input: string, work: () => Promise<T>): Promise<T> {
    if (!this.wants(feature)) return work()
    await rest()
    const [cpuSeconds, beganMs] = [familyCpuSeconds(), performance.now()]
    const result = await work()
    const ms = performance.now() - beganMs
    this.timings.push({ feature, input, ms, cpuMs: 1000 * (familyCpuSeconds() - cpuSeconds) })
    return result
  }

  /** A step that may be left out. If `work` returns a number, it has done the job that many times. */
  async time(feature: Feature, input: string, work: () => Promise<unknown>): Promise<void> {
    if (!this.wants(feature)) return
    const times = await this.step(feature, input, work)
    if (typeof times !== 'number') return
    const timing = this.timings.at(-1)!
    timing.ms /= times
    timing.cpuMs! /= times
  }

  /** The user ends with the trial. */
  async admit<Kind extends User>(entering: Promise<Kind>): Promise<Kind> {
    this.#users.push(await entering)
    return entering
  }

  path(name: string): string {
    return join(this.#folder, name)
  }

  write(name: string, text: string): string {
    writeFileSync(this.path(name), text)
    return this.path(name)
  }

  /** Runs the command line, and returns what it prints as JSON. */
  async vorld<Printed>(...args: string[]): Promise<Printed> {
    const call = [this.build.command, ...args, '--json']
    return JSON.parse((await promisify(execFile)(process.execPath, call, { maxBuffer: Infinity })).stdout)
  }
}
