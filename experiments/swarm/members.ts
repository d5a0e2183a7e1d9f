// Real peers as the coordinator knows them: what it has told them, and what they last reported.
import { Histogram, oneOf, streamFor, type Glimpse, type Random, type Actors, type Watched } from '../../sim/index.js'
import type { EnterOptions, Vector3, WorldOptions } from '../../src/index.js'
import { ignore } from '../../src/async/signals.js'
import type { Processes } from './processes.js'
import { sharedNow, type Course, type Observation } from './requests.js'

export class Member implements Watched {
  readonly isFrozen = false
  isAlive = true
  stoppedAtMs = Infinity
  /** Once it has its place. */
  invite: string | undefined = undefined
  hasBegun = false
  observation: Observation | undefined = undefined

  constructor(
    readonly agent: number,
    readonly awakeSinceMs: number,
    public course: Course
  ) {}

  /** A wall may have stopped the avatar, so its own report overrides the planned movement. */
  get position(): Vector3 {
    return this.observation?.position ?? this.course.position
  }
}

interface Destination extends Pick<EnterOptions, 'host' | 'uploadBudget'> {
  /** An invite to a running world, or the rules of a new one. */
  world: string | WorldOptions
}

export class Members implements Actors<Member> {
  readonly all: Member[] = []
  readonly joinSeconds = new Histogram()
  /** Why peers could not enter. */
  readonly failures: string[] = []
  private readonly epochMs = sharedNow()
  private readonly byId = new Map<string, Member>()
  private readonly random: Random
  private founder: Member | undefined = undefined
  /** Time stands at an observation's moment while that is scored. */
  private scoredMs: number | undefined = undefined

  constructor(
    private readonly processes: Processes,
    private readonly destination: Destination,
    readonly settings: Actors<Member>['settings']
  ) {
    this.random = streamFor(settings.seed, 'contacts')
  }

  get now(): number {
    return this.scoredMs ?? sharedNow() - this.epochMs
  }

  get peers(): Member[] {
    const { now } = this
    return this.all.filter(({ awakeSinceMs, stoppedAtMs }) => awakeSinceMs <= now && now < stoppedAtMs)
  }

  get ready(): Member[] {
    return this.all.filter(({ isAlive, invite }) => isAlive && invite !== undefined)
  }

  /** An agent's first step is its entrance. */
  step(agent: number, atMs: number, position: Vector3, velocity: Vector3): void {
    const course = { atMs: this.epochMs + atMs, position, velocity }
    const member = (this.all[agent] ??= new Member(agent, atMs, course))
    member.course = course
    if (member.hasBegun) this.processes.tell('move', agent, course)
    else if (member.isAlive) this.enter(member)
  }

  async exit(member: Member, how: 'leave' | 'crash'): Promise<void> {
    if (!member.isAlive) return
    Object.assign(member, { isAlive: false, stoppedAtMs: this.now })
    await this.processes.ask('exit', member.agent, how).catch(ignore)
  }

  /** Asks all processes about one moment, and calls `score` with their answers in place. */
  async observe(atMs: number, score: () => void): Promise<{ lateMs: number; cpuSeconds: number }> {
    const ask = (_: unknown, at: number) => this.processes.ask('observeAll', at, this.epochMs + atMs)
    const answers = await Promise.all(Array.from({ length: this.processes.size }, ask))
    const observations = new Map(answers.flatMap(({ observations }) => observations).map(one => [one.agent, one]))
    this.all.forEach(member => (member.observation = observations.get(member.agent)))
    this.scoredMs = atMs
    score()
    this.scoredMs = undefined
    return {
      lateMs: Math.max(...answers.map(({ lateMs }) => lateMs)),
      cpuSeconds: answers.reduce((total, { cpuSeconds }) => total + cpuSeconds, 0)
    }
  }

  /** Those who are not of the swarm are left out. */
  viewOf({ observation }: Member): Array<Glimpse<Member>> {
    return (observation?.sees ?? []).flatMap(({ id, ...seen }) => {
      const peer = this.byId.get(id)
      return peer ? [{ peer, ...seen }] : []
    })
  }

  valuesOf({ observation }: Member): Map<string, number> {
    return new Map(observation?.values)
  }

  spawn({ agent }: Member, position: Vector3, acknowledged: (id: string) => void): void {
    // Objects in someone else's world must not outlast the swarm.
    const lasting = typeof this.destination.world !== 'string'
    this.processes.ask('spawn', agent, position, lasting).then(acknowledged, ignore)
  }

  edit({ agent }: Member, pick: number, value: number, acknowledged: (id: string) => void): void {
    this.processes.ask('edit', agent, pick, value).then(acknowledged, ignore)
  }

  list({ agent }: Member, key: string): void {
    this.processes.tell('list', agent, key)
  }

  lookUp({ agent }: Member, key: string, answer: (contacts: number, requests: number) => void): void {
    this.processes.ask('lookUp', agent, key).then(({ contacts, requests }) => answer(contacts, requests), ignore)
  }

  /** Through any member that has its place, as in the simulator. With none, it waits for the founder until its next step. */
  private enter(member: Member): void {
    const { world, ...options } = this.destination
    const { ready } = this
    const invite = ready.length > 0 ? oneOf(this.random, ready).invite : typeof world === 'string' ? world : undefined
    if (invite === undefined && this.founder?.isAlive) return
    if (invite === undefined) this.founder = member
    member.hasBegun = true
    const { agent, course } = member
    const way = invite === undefined ? { world: world as WorldOptions } : { invite }
    this.processes.ask('enter', agent, { ...options, ...way, name: `Swarm ${agent}` }, course).then(
      answer => {
        this.byId.set(answer.id, Object.assign(member, { invite: answer.invite }))
        if (member !== this.founder) this.joinSeconds.add((this.now - member.awakeSinceMs) / 1000)
      },
      (error: Error) => {
        // Its next step tries again.
        member.hasBegun = false
        if (member === this.founder) this.founder = undefined
        if (member.isAlive) this.failures.push(error.message)
      }
    )
  }
}
