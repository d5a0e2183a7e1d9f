// Raft (Ongaro, 2014), as messages in and messages out. It differs from the paper in three ways:
// - State is transferred, not replayed. A replica applies entries as they come, and takes each new leader's state whole,
//   as in Zab. So a state machine must not act outside on an entry before the leader reports it committed.
// - A group has one configuration for life. Its last entry names its successors, and a majority signs that.
// - Voters can sign what they have checked of a command, so that a majority's word can be shown to others.

export type Member = string

export interface Config {
  readonly id: string
  /** The voters. The first leads until it fails. */
  readonly members: readonly Member[]
}

/** What Raft carries without looking inside. */
export interface Payloads {
  config: Config
  command: unknown
  /** Says what a replica has already, so that a snapshot can leave it out. */
  digest: unknown
  chunk: unknown
  /** What a follower tells its leader of itself, in each acknowledgement. */
  status: unknown
}

export type Signatures = ReadonlyArray<{ index: number; signature: Uint8Array }>

export type Entry<P extends Payloads> =
  | { kind: 'command'; command: P['command'] }
  /** None for a group that dissolves, and two for one that splits. */
  | { kind: 'reconfigure'; successors: ReadonlyArray<P['config']> }

/** How far a replica's state has come. */
export interface Position<P extends Payloads> {
  sequence: number
  /** The time for which the group has had a leader. */
  clockMs: number
  /** Once there are any, even none, the group takes no more entries. */
  successors: ReadonlyArray<P['config']> | undefined
}

/** What a replica must find again after a restart, beside its state machine. */
export interface HardState<P extends Payloads> extends Position<P> {
  term: number
  votedFor: Member | undefined
  /** The term of the leader whose state this is, or `BLANK`. */
  stateTerm: number
}

/** In place of a term, for a replica that has not been given the group's state yet. */
export const BLANK = -1

export type Message<P extends Payloads> = { term: number } & (
  | { kind: 'requestVote'; stateTerm: number; sequence: number; isPreVote: boolean }
  | { kind: 'vote'; isPreVote: boolean }
  | { kind: 'append'; after: number; clockMs: number; round: number; entries: ReadonlyArray<Entry<P>> }
  | {
      kind: 'ack'
      /** `lost`: the follower lacks this leader's state. */
      result: 'ok' | 'gap' | 'lost'
      sequence: number
      round: number
      attestations: ReadonlyArray<{ sequence: number; signature: Uint8Array }>
      /** On the last entry, once the follower holds it. */
      reconfiguration: Uint8Array | undefined
      status: P['status']
    }
  /** Asks for a digest, which begins a snapshot. */
  | { kind: 'invite' }
  | { kind: 'digest'; digest: P['digest'] }
  | { kind: 'install'; transfer: number; index: number; chunk: P['chunk']; last: Position<P> | undefined }
  | { kind: 'installed'; transfer: number; index: number }
)

export type Rpc<P extends Payloads, Kind> = Extract<Message<P>, { kind: Kind }>

/** A snapshot is cut while the state goes on changing. Its chunks add up to the state at the moment of the last. */
export interface Snapshot<P extends Payloads> {
  next(bytes: number): { chunk: P['chunk']; isLast: boolean }
  noteApplied(command: P['command']): void
}

export interface StateMachine<P extends Payloads> {
  apply(command: P['command']): void
  /** What a voter signs for this command, if it asks for that and is sound. Called before `apply`. */
  attest(command: P['command'], term: number): Uint8Array | undefined
  sizeOf(command: P['command']): number
  /** What a voter signs to end the group with these successors; undefined if they may not follow it. */
  reconfigurationOf(successors: ReadonlyArray<P['config']>, term: number): Uint8Array | undefined
  /**
   * A snapshot may be cut against a digest that the follower's state has since passed. So a part of the state that
   * has changed must never have its earlier digest again: give values versions, and leave a tombstone for what is deleted.
   */
  digest(): P['digest']
  snapshot(theirs: P['digest']): Snapshot<P>
  /** Returns a function that takes the chunks in their order. The state counts as the leader's only after the last. */
  restore(): (chunk: P['chunk'], isLast: boolean) => void
}

export interface Host<P extends Payloads> {
  readonly self: Member
  readonly now: number
  /** From 1 up: stretches the waits after which others count as gone. */
  readonly patience: number
  readonly status: P['status']
  /** How long a leader waits for a majority of each successor to hold the state, before it goes on without them. */
  readonly handoverMs: number
  /** In one append. */
  readonly maxEntries: number
  /** The disk is behind, so a message that is sent later will leave as soon as one sent now. A flush must follow its end. */
  readonly isBehind: boolean
  random(): number
  /** A message may be lost, doubled or late. It must not leave before all that `persist` was asked for is on disk. */
  send(to: Member, message: Message<P>): void
  /** The replica's `HardState` has changed. It goes to disk in one write with the state machine's changes. */
  persist(): void
  sign(statement: Uint8Array): Uint8Array
  verify(member: Member, statement: Uint8Array, signature: Uint8Array): boolean
  /** Whether large messages reach that member without holding up other traffic. */
  hasBandwidth(to: Member): boolean
  /** This replica has heard its leader, or has become it. */
  led(leader: Member): void
  /** Only in the leader: a majority has signed the last entry. The group is over, and its successors may begin. */
  reconfigured(term: number, signatures: Signatures): void
}

export function majorityOf({ members }: Pick<Config, 'members'>): number {
  return Math.floor(members.length / 2) + 1
}
