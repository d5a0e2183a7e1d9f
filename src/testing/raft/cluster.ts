// Raft groups in memory, with virtual time, a faulty network and disks. It checks the safety properties as it runs.
import { seededRandom } from '../../../overlay/index.js'
import { check, follows, History, type Cells, type Reconfiguration } from './history.js'
import { absentReply, RaftNode } from '../../keepers/raft/node.js'
import {
  BLANK,
  majorityOf,
  type Config,
  type HardState,
  type Host,
  type Member,
  type Message
} from '../../keepers/raft/types.js'
import type { Signatures, Snapshot, StateMachine } from '../../keepers/raft/types.js'

const STEP_MS = 50
const TICK_MS = 250
/** So that a snapshot's first chunk holds two cells. */
const CELL_BYTES = 24_000

export interface Toy {
  config: Config
  /** Without a value, it empties the cell. */
  command: { key: string; value?: string; isAttested?: boolean }
  digest: Cells
  chunk: Cells
  status: undefined
}

export interface Packet {
  from: Member
  to: Member
  group: Config
  message: Message<Toy>
}

export const bytesOf = (text: string): Uint8Array => Uint8Array.from(text, letter => letter.charCodeAt(0))
const textOf = (bytes: Uint8Array): string => String.fromCharCode(...bytes)
const idsOf = (shards: readonly Config[]): string => shards.map(({ id }) => id).join()

class Machine implements StateMachine<Toy> {
  isWilling = true

  constructor(public cells: Cells = {}) {}

  apply({ key, value }: Toy['command']): void {
    this.cells = { ...this.cells, [key]: value === undefined ? '' : `${this.cells[key] ?? ''}${value};` }
  }

  attest({ value, isAttested }: Toy['command'], term: number): Uint8Array | undefined {
    return isAttested && this.isWilling ? bytesOf(`${value} in ${term}`) : undefined
  }

  sizeOf(): number {
    return 100
  }

  reconfigurationOf(successors: readonly Config[], term: number): Uint8Array {
    return bytesOf(`${idsOf(successors)} after ${term}`)
  }

  digest(): Cells {
    return this.cells
  }

  snapshot(theirs: Cells): Snapshot<Toy> {
    const cell = (key: string): string => this.cells[key] ?? ''
    const queue = new Set(Object.keys({ ...theirs, ...this.cells }).filter(key => cell(key) !== (theirs[key] ?? '')))
    return {
      noteApplied: ({ key }) => queue.add(key),
      next(bytes) {
        const keys = [...queue].slice(0, bytes / CELL_BYTES)
        for (const key of keys) queue.delete(key)
        return { chunk: Object.fromEntries(keys.map(key => [key, cell(key)])), isLast: queue.size === 0 }
      }
    }
  }

  restore(): (chunk: Cells, isLast: boolean) => void {
    const taken = {}
    return (chunk, isLast) => {
      Object.assign(taken, chunk)
      if (isLast) this.cells = { ...this.cells, ...taken }
    }
  }
}

export type Replica = RaftNode<Toy> & { machine: Machine }

export class Peer {
  readonly replicas = new Map<Config, Replica>()
  readonly disk = new Map<Config, HardState<Toy> & { cells: Cells }>()
  /** The reconfigurations that it has heard of. They count as on disk. */
  readonly ended = new Map<Config, Reconfiguration>()
  isUp = true
  /** It crashes in its next step that writes, before the write lands. */
  isDoomed = false
  /** While it is frozen: what has arrived meanwhile. */
  backlog: Packet[] | undefined = undefined
  private writes: Array<() => void> = []
  private outbox: Array<() => void> = []

  constructor(
    private readonly cluster: Cluster,
    readonly name: Member
  ) {}

  get isRunning(): boolean {
    return this.isUp && !this.backlog
  }

  /** One input: its writes land, and only then does anything leave. */
  step(input: () => void): void {
    input()
    for (const replica of this.replicas.values()) replica.lead?.flush()
    if (this.isDoomed && this.writes.length > 0) return this.crash()
    for (const effect of [...this.writes.splice(0), ...this.outbox.splice(0)]) effect()
  }

  afterSync(effect: () => void): void {
    this.outbox.push(effect)
  }

  crash(): void {
    Object.assign(this, { isUp: false, isDoomed: false, backlog: undefined, writes: [], outbox: [] })
    this.replicas.clear()
  }

  restart(): void {
    this.crash()
    this.isUp = true
    for (const [group, stored] of this.disk) this.sit(group, stored.cells).resume(stored)
  }

  freeze(): void {
    this.backlog ??= []
  }

  thaw(): void {
    const { backlog = [] } = this
    this.backlog = undefined
    for (const packet of backlog) this.receive(packet)
  }

  receive(packet: Packet): void {
    if (this.isUp) this.backlog?.push(packet)
    if (!this.isRunning) return
    const { from, group, message } = packet
    const isWanted = !this.ended.has(group) && (message.kind === 'invite' || message.kind === 'requestVote')
    const replica = this.replicas.get(group) ?? (isWanted ? this.sit(group) : undefined)
    if (replica) return this.step(() => replica.receive(from, message))
    const reply = absentReply<Toy>(message, undefined)
    if (reply) this.cluster.post({ from: this.name, to: from, group, message: reply })
  }

  /** Leaves a group that has ended, and begins those of its successors whose state it holds. */
  succeed(group: Config, reconfiguration: Reconfiguration): void {
    const replica = this.replicas.get(group)
    if (this.ended.has(group) || !this.isRunning || this.isDoomed) return
    this.ended.set(group, reconfiguration)
    this.replicas.delete(group)
    this.disk.delete(group)
    if (!replica?.successors || replica.stateTerm < reconfiguration.term) return
    for (const next of reconfiguration.successors) {
      if (!next.members.includes(this.name) || this.ended.has(next)) continue
      const heir = this.replicas.get(next) ?? this.sit(next)
      if (heir.stateTerm !== BLANK) continue
      heir.machine.cells = replica.machine.cells
      this.step(() => heir.begin(replica.clockMs))
    }
  }

  sit(group: Config, cells?: Cells): Replica {
    const { cluster, name } = this
    const host: Host<Toy> = {
      self: name,
      get now() {
        return cluster.now
      },
      patience: 1,
      status: undefined,
      handoverMs: cluster.handoverMs,
      maxEntries: 256,
      isBehind: false,
      random: cluster.random,
      send: (to, message) => this.afterSync(() => cluster.post({ from: name, to, group, message })),
      persist: () => {
        const { term, votedFor, stateTerm, position, machine } = replica
        const stored = { term, votedFor, stateTerm, ...position, cells: machine.cells }
        this.writes.push(() => {
          this.disk.set(group, stored)
          cluster.recordOf(group).stored(stored)
        })
      },
      sign: statement => bytesOf(`${name}: ${textOf(statement)}`),
      verify: (member, statement, signature) => textOf(signature) === `${member}: ${textOf(statement)}`,
      hasBandwidth: () => true,
      led: leader => {
        const { term, machine } = replica
        if (leader === name) this.afterSync(() => cluster.recordOf(group).elected(name, term, machine.cells))
      },
      reconfigured: (term, signatures) => this.afterSync(() => cluster.reconfigured(replica, term, signatures))
    }
    const replica = new RaftNode(group, new Machine(cells), host) as Replica
    this.replicas.set(group, replica)
    return replica
  }
}

/** Each letter is a peer. The voters form the first group, and the others are idle. */
export class Cluster {
  now = 0
  readonly random: () => number
  readonly handoverMs: number
  readonly first: Config
  readonly peers: Record<Member, Peer> = {}
  readonly histories = new Map<Config, History>()
  network = { loss: 0, doubling: 0, lateness: 0, lateMs: 0 }
  /** Sees each packet that is sent. Those that it claims go no further, unless they are passed to `deliver`. */
  intercept: ((packet: Packet) => boolean) | undefined = undefined
  private readonly cuts = new Set<string>()
  private readonly flying = new Map<number, Packet[]>()
  private writes = 0

  constructor(voters: string, { idle = '', seed = 1, handoverMs = Infinity } = {}) {
    this.random = seededRandom(seed)
    this.handoverMs = handoverMs
    this.first = groupOf(voters)
    for (const name of voters + idle) this.peers[name] = new Peer(this, name)
    for (const name of voters) this.peers[name].step(() => this.peers[name].sit(this.first).begin(0))
    this.run(500)
  }

  replica(name: Member, group = this.first): Replica {
    return this.peers[name].replicas.get(group)!
  }

  /** Of those that run and believe that they lead, the one with the latest term. */
  leader(group = this.first): Replica | undefined {
    const replicas = Object.values(this.peers).flatMap(peer => (peer.isRunning && peer.replicas.get(group)) || [])
    return replicas.filter(({ lead }) => lead).sort((a, b) => b.term - a.term)[0]
  }

  recordOf(group = this.first): History {
    if (!this.histories.has(group)) this.histories.set(group, new History())
    return this.histories.get(group)!
  }

  /** Has a leader do something, as one input. */
  act(replica: Replica, action: (lead: NonNullable<Replica['lead']>) => void): void {
    this.peers[replica.host.self].step(() => action(replica.lead!))
  }

  write(replica: Replica, key = 'x'): { isDone: boolean } {
    const outcome = { isDone: false }
    this.act(replica, lead => {
      lead.propose({ key, value: String(++this.writes) })
      lead.afterCommit(this.reporting(replica, outcome))
    })
    return outcome
  }

  /** What it returns must include all that was committed before, and must itself never be lost. */
  read(replica: Replica): { isDone: boolean } {
    const outcome = { isDone: false }
    const isFresh = [...this.recordOf(replica.config).commits.values()].every(one =>
      follows(replica.machine.cells, one)
    )
    const report = this.reporting(replica, outcome)
    this.act(replica, lead =>
      lead.confirm(() => {
        check(isFresh, 'linearizable reads')
        report()
      })
    )
    return outcome
  }

  reconfigured(
    { config, successors = [], machine, host, sequence }: Replica,
    term: number,
    signatures: Signatures
  ): void {
    const history = this.recordOf(config)
    const holders = Object.keys(this.peers).filter(name => {
      const { disk, ended } = this.peers[name]
      const stored = disk.get(config)
      return ended.has(config) || (stored && stored.stateTerm >= term && stored.sequence === sequence)
    })
    const statement = machine.reconfigurationOf(successors, term)!
    const signers = signatures.filter(one => host.verify(config.members[one.index], statement, one.signature))
    check(new Set(signers.map(({ index }) => index)).size >= majorityOf(config), 'a majority signs a seal')
    check(idsOf(history.reconfigurations[0]?.successors ?? successors) === idsOf(successors), 'one seal per group')
    history.committed(term, machine.cells)
    for (const next of successors) {
      const isHeld = next.members.filter(member => holders.includes(member)).length >= majorityOf(next)
      check(isHeld || this.handoverMs < Infinity, 'a majority of each successor has the state')
      this.recordOf(next).committed(BLANK, machine.cells)
    }
    const reconfiguration = { term, successors, signatures, holders }
    history.reconfigurations.push(reconfiguration)
    this.peers[host.self].isDoomed = false
    this.peers[host.self].succeed(config, reconfiguration)
  }

  /** Nothing passes between these peers and the others. */
  isolate(names: string): void {
    for (const inner of names)
      for (const outer in this.peers) if (!names.includes(outer)) this.cut(inner, outer).cut(outer, inner)
  }

  /** In one direction. */
  cut(from: Member, to: Member): this {
    this.cuts.add(from + to)
    return this
  }

  heal(): void {
    this.cuts.clear()
    this.intercept = undefined
  }

  /** Keeps back the packets that match, until `heal`. */
  hold(matches: (packet: Packet) => boolean): Packet[] {
    const held: Packet[] = []
    this.intercept = packet => matches(packet) && held.push(packet) > 0
    return held
  }

  deliver(packets: readonly Packet[]): void {
    for (const packet of packets) this.peers[packet.to].receive(packet)
  }

  post(packet: Packet): void {
    const { loss, doubling, lateness, lateMs } = this.network
    if (this.cuts.has(packet.from + packet.to) || this.intercept?.(packet) || this.random() < loss) return
    do {
      const delayMs = this.random() < lateness ? this.random() ** 3 * lateMs : 0
      const at = this.now + STEP_MS * (1 + Math.floor(delayMs / STEP_MS))
      if (!this.flying.get(at)?.push(packet)) this.flying.set(at, [packet])
    } while (this.random() < doubling)
  }

  run(ms: number): void {
    for (const end = this.now + ms; this.now < end;) {
      this.now += STEP_MS
      this.deliver(this.flying.get(this.now) ?? [])
      this.flying.delete(this.now)
      if (this.now % TICK_MS === 0) this.tick()
    }
  }

  runUntil(isDone: () => boolean): void {
    for (const end = this.now + 60_000; !isDone(); this.run(STEP_MS)) check(this.now < end, 'progress within a minute')
  }

  /** Time passes with every peer asleep. What is under way arrives that much later. */
  sleep(seconds: number): void {
    const flying = [...this.flying]
    this.flying.clear()
    for (const [at, packets] of flying) this.flying.set(at + 1000 * seconds, packets)
    this.now += 1000 * seconds
  }

  private tick(): void {
    const running = Object.values(this.peers).filter(peer => peer.isRunning)
    for (const peer of running) peer.step(() => peer.replicas.forEach(replica => replica.tick()))
    if (this.now % 1000 !== 0) return
    // Raft leaves it to its host to spread a reconfiguration.
    for (const { name, ended } of running)
      for (const [group, reconfiguration] of ended)
        for (const peer of running)
          if (!peer.ended.has(group) && !this.cuts.has(name + peer.name)) peer.succeed(group, reconfiguration)
  }

  private reporting({ config, term, host, machine: { cells } }: Replica, outcome: { isDone: boolean }): () => void {
    return () =>
      this.peers[host.self].afterSync(() => {
        this.recordOf(config).committed(term, cells)
        outcome.isDone = true
      })
  }
}

export function groupOf(members: string, id = members): Config {
  return { id, members: members.split('') }
}
