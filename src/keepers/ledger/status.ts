// Whether the ledger runs, as far as this peer can tell, and the words for a pause.
import type { LedgerStatus, PauseReason } from '../../model/objects.js'
import { Refusal } from '../../model/refusal.js'
import { peerOf } from '../../wire/configurations.js'
import { startOf } from '../../wire/ring.js'
import type { Failure } from '../shards/client.js'
import type { Needs } from './needs.js'

/** A peer that has just come may have to find the ledger first. */
const FIRST_POLL_MS = 8000
/** While it is watched. Only those near a voter ask often, so that a voter's load does not grow with the world. */
const NEAR_POLL_MS = 3000
const FAR_POLL_MS = 30_000
/** During a pause, growing with its length. */
const MIN_RETRY_MS = 500
const MAX_RETRY_MS = { watched: 2000, unwatched: 10_000 }

const MESSAGES: Record<PauseReason, string> = {
  'no-quorum':
    'The ledger is paused, since no majority of its keepers can be reached. It resumes when they are back; ' +
    'if they are gone for good, the founder runs "vorld recover".',
  handover:
    'The ledger is paused until the founder is here with a majority of the keepers that it had under version 0.1; ' +
    'if those are gone for good, the founder runs "vorld recover".',
  forked:
    'The ledger is stopped, since a keeper was put back from a backup and two histories contradict each other; ' +
    'the founder must run "vorld recover".'
}
const RUNNING: LedgerStatus = Object.freeze({ running: true, why: null, message: 'The ledger is running.' })

export class Status {
  current: LedgerStatus | undefined = undefined
  isWatched = false
  /** Where it failed. Other shards may run meanwhile. */
  private pause?: { position: number; since: number }
  private polledAt = -Infinity
  private isNear = false

  /** `resumed` is called at first, and after each pause. */
  constructor(
    private readonly parts: Needs<'ledger' | 'overlay' | 'neighbours'>,
    private readonly resumed: () => void
  ) {}

  /** For a request that has failed without saying why. */
  get failure(): Failure {
    return this.current?.why === 'forked' ? 'forked' : 'no-quorum'
  }

  refusal(failure: Failure): Refusal {
    const why = this.reasonFor(failure)
    return Object.assign(new Refusal('unreachable', `${MESSAGES[why]} Nothing was changed.`), { why })
  }

  failed(position: number, failure: Failure): void {
    const why = this.reasonFor(failure)
    this.pause = { position, since: this.pause?.since ?? this.parts.now }
    if (this.current?.why !== why) this.current = Object.freeze({ running: false, why, message: MESSAGES[why] })
  }

  served(isThere: (position: number) => boolean): void {
    if (this.current === RUNNING || (this.pause && !isThere(this.pause.position))) return
    this.pause = undefined
    this.current = RUNNING
    this.resumed()
  }

  tick(): void {
    const { now, overlay, person, ledger } = this.parts
    if (!overlay.isPlaced || !(now - this.polledAt > this.gapMs)) return
    const position = this.pause?.position ?? startOf(person)
    const deadline = { endsAt: now + FIRST_POLL_MS, isImpatient: this.current === RUNNING }
    this.polledAt = Infinity
    ledger.shards.shardClient.ask(position, { kind: 'ping' }, deadline, outcome => {
      const { peerId, neighbours } = this.parts
      this.polledAt = this.parts.now
      if (typeof outcome === 'string') return this.failed(position, outcome)
      const near = [peerId, ...neighbours.others.map(({ peerRecord }) => peerRecord?.id)]
      this.isNear = outcome.config.members.some(member => near.includes(peerOf(member)))
    })
  }

  private get gapMs(): number {
    const { pause, isWatched } = this
    if (!pause) return !this.current ? 0 : !isWatched ? Infinity : this.isNear ? NEAR_POLL_MS : FAR_POLL_MS
    const mostMs = MAX_RETRY_MS[isWatched ? 'watched' : 'unwatched']
    return Math.min(mostMs, MIN_RETRY_MS + (this.parts.now - pause.since) / 30)
  }

  private reasonFor(failure: Failure): PauseReason {
    return this.parts.ledger.awaitsHandover ? 'handover' : failure
  }
}
