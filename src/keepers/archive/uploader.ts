// Whatever this peer holds that its keepers may lack, it offers until they have it. Then it keeps only what is its own.
import { MAX_BATCH } from '../../messaging/shard-messages.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import { hashesOf, type KeyHash } from '../../sync/reconciler.js'
import { isBlockKey } from '../../wire/blocks.js'
import type { Proof } from '../../wire/records.js'
import { covers, pointRange } from '../../wire/ring.js'
import { unlessMalformed } from '../../wire/schema.js'
import { isObjectKey, isSavedKey, isTombstoneKey } from '../disk/item-keys.js'
import { entryOf, mayBeMoving, wasSaved, type Item } from '../disk/items.js'
import type { Served } from '../shards/client.js'
import type { Needs } from './needs.js'

/** An item's author has usually saved it by then, and a hash is all that needs sending. */
const SECOND_HAND_MS = 8000
/** One that keeps changing is still offered by then. */
const MAX_SECOND_HAND_MS = 60_000
/** A hash goes up to this much early, with a call that its shard gets anyway. */
const RIDE_MS = 5000
/** Edits come in bursts, and two neighbours have them meanwhile. */
const AUTHOR_MS = 1000
const RETRY_MS = 2000
const MAX_REFUSED_MS = 600_000
/** Own items are offered again now and then, since a shard can be lost with all its members. */
const RECHECK_MS = 600_000
const MAX_CALLS = 6
const BLOCKS_AT_ONCE = 3

/** How much of an item is sent: its hash, the proofs that only this peer can be sure to have, or all of them. */
const HASH = 0
const RECENT = 1
const WHOLE = 2

interface Task {
  dueAt: number
  level: number
  /** This peer's, since it was last offered. Its keepers should have the changes of owner before those. */
  writes: number
  readonly since: number
}

type Parts = Needs<
  'items' | 'archiveShards' | 'intake' | 'tombstones' | 'strays' | 'live' | 'quota' | 'overlay' | 'clock'
>

export class Uploader {
  private readonly tasks = new Map<Item, Task>()
  private calls = 0
  /** Blocks go one batch at a time, or an asset would fill the uplink. */
  private isSendingBlocks = false
  private isTickDue = false
  private recheckAt?: number

  constructor(private readonly parts: Parts) {}

  /** Whether something that this peer has written is still on its way. */
  get isBusy(): boolean {
    return [...this.tasks.values()].some(({ level }) => level > HASH)
  }

  /** For a peer that is about to leave. */
  hurry(): void {
    for (const task of this.tasks.values()) if (task.level > HASH && task.dueAt < Infinity) task.dueAt = this.parts.now
    this.tick()
  }

  /** Notes whether its keepers have it, and if not, when to offer it. */
  note(item: Item, isSaved: boolean, delayMs = SECOND_HAND_MS): void {
    const { now, items } = this.parts
    items.mark(item, { isSaved })
    if (isSaved || items.get(item.key) !== item) return void this.tasks.delete(item)
    const { dueAt = Infinity, level = HASH, writes = 0, since = now } = this.tasks.get(item) ?? {}
    this.tasks.set(item, { dueAt: Math.min(dueAt, now + delayMs), level, writes, since })
  }

  /** For what another peer has just written, and is saving itself. */
  noteWitnessed(item: Item): void {
    const { now } = this.parts
    const task = this.tasks.get(item)
    if (task?.level === HASH) task.dueAt = Math.min(task.since + MAX_SECOND_HAND_MS, now + SECOND_HAND_MS)
    else if (!item.isSaved) this.note(item, false)
  }

  /** For what this peer has just written, which its keepers cannot have. */
  noteWritten(item: Item, delayMs = AUTHOR_MS): void {
    if (item.isSaved) return
    this.note(item, false, delayMs)
    const task = this.tasks.get(item)
    if (task) Object.assign(task, { level: task.level || RECENT, writes: task.writes + 1 })
    if (delayMs === 0) this.tickSoon()
  }

  /** Its keepers have confirmed it, so this peer may let go. */
  settle(item: Item, isSafe: boolean): void {
    const { items, archiveShards, tombstones, quota } = this.parts
    this.note(item, true)
    const isKept = !isSafe || (item.isOwn && !quota.isFull) || archiveShards.replicas.holds(item.position)
    if (isKept || (isTombstoneKey(item.key) && tombstones.isNeeded(item))) return
    const family = isObjectKey(item.key) ? items.within(pointRange(item.position)) : [item]
    // A part that is still to be saved needs the objects above it.
    if (family.some(one => !one.isSaved)) return
    for (const one of family) if (!one.isOwn || quota.isFull) items.drop(one)
  }

  discard(item: Item): void {
    this.tasks.delete(item)
    this.parts.items.drop(item)
  }

  tick(): void {
    const { now, overlay, items, archiveShards } = this.parts
    const { directory, replicas } = archiveShards
    if (now >= (this.recheckAt ?? now)) {
      const delayMs = this.recheckAt === undefined ? 0 : SECOND_HAND_MS
      this.recheckAt = now + RECHECK_MS
      for (const item of items.all) if (!item.isSaved || !replicas.holds(item.position)) this.note(item, false, delayMs)
    }
    if (this.tasks.size === 0 || this.calls >= MAX_CALLS || !overlay.isPlaced) return
    const isDue = (item: Item): boolean => this.tasks.get(item)!.dueAt <= now
    const soon = [...this.tasks].filter(([, { dueAt, level }]) => dueAt <= now + (level === HASH ? RIDE_MS : 0))
    if (!soon.some(([item]) => isDue(item))) return
    for (const group of directory.group(soon.map(([item]) => item))) {
      if (!group.some(isDue)) continue
      // In the order in which they were written: those of one batch together, and an asset's coarse blocks first.
      const blocks = group.filter(({ key }) => isBlockKey(key)).slice(0, this.isSendingBlocks ? 0 : BLOCKS_AT_ONCE)
      const ready = [...group.filter(({ key }) => !isBlockKey(key)), ...blocks]
      if (this.calls < MAX_CALLS && ready.length > 0) this.offer(ready)
    }
  }

  private tickSoon(): void {
    if (this.isTickDue) return
    this.isTickDue = true
    this.parts.clock.later(0, () => {
      this.isTickDue = false
      this.tick()
    })
  }

  private offer(due: readonly Item[]): void {
    const { now, items, intake, archiveShards } = this.parts
    const levelOf = (item: Item): number =>
      this.tasks.get(item)?.level ?? (due.some(one => this.tasks.get(one)!.level === WHOLE) ? WHOLE : RECENT)
    const isOld = (item: Item, fingerprint: number): boolean => {
      if (levelOf(item) === WHOLE || isSavedKey(item.key)) return false
      if (wasSaved(item, fingerprint)) return true
      if (isTombstoneKey(item.key)) return false
      const proofs = items.proofsOf(item)
      const titles = proofs.filter(({ kind }) => kind === 'certificate').slice(-(this.tasks.get(item)?.writes || 1))
      const isOwn = (proof: Proof): boolean => proof.kind === 'batch' && proof.incarnation === this.parts.incarnation
      return !proofs.some(one => one.fingerprint === fingerprint && (isOwn(one) || titles.includes(one)))
    }
    const written = due.filter(item => levelOf(item) > HASH)
    const bundle = intake.pack(written, isOld)
    const hashes = due.filter(item => levelOf(item) === HASH).slice(0, MAX_BATCH - bundle.items.length)
    const sent = [...bundle.items, ...hashes].map(({ key }) => items.get(key)!).filter(item => this.tasks.has(item))
    for (const item of sent) Object.assign(this.tasks.get(item)!, { dueAt: Infinity, writes: 0 })
    const hasBlocks = sent.some(({ key }) => isBlockKey(key))
    this.isSendingBlocks ||= hasBlocks
    this.calls++
    const stalled = sent.filter(item => item.isRunning && !mayBeMoving(item, now)).slice(0, MAX_BATCH)
    const request = { kind: 'save', hashes: hashes.map(entryOf), bundle, stalled: stalled.map(entryOf) } as const
    const offered = [...bundle.items, ...hashes]
    archiveShards.shardClient.ask(sent[0].position, request, { endsAt: now + CALL_TIMEOUT_MS }, outcome => {
      this.calls--
      if (hasBlocks) this.isSendingBlocks = false
      for (const item of sent)
        if (this.tasks.has(item)) this.note(item, false, typeof outcome === 'string' ? RETRY_MS : 0)
      if (typeof outcome !== 'string') unlessMalformed(() => this.hear(sent, offered, outcome))
      if (this.calls === 0) this.tickSoon()
    })
  }

  private hear(sent: readonly Item[], listed: readonly KeyHash[], { response, config }: Served): void {
    const { now, intake, items, tombstones, strays, live } = this.parts
    const hashes = response.kind === 'saved' ? response.hashes : []
    const offered = hashesOf(listed)
    const theirs = new Map(listed.map(({ key }, index) => [key, hashes.at(index)]))
    const answered = sent.filter(item => covers(config, item.position) && items.get(item.key) === item)
    for (const item of answered) {
      const task = this.tasks.get(item)
      if (!task || item.hash !== offered.get(item.key) || item.hash === theirs.get(item.key)) continue
      // Keepers may be looking into it, so the first refusals are short.
      task.dueAt = now + (task.level === WHOLE ? Math.min(MAX_REFUSED_MS, RETRY_MS + (now - task.since) / 4) : 0)
      task.level = Math.min(WHOLE, task.level + 1)
    }
    if (response.kind !== 'saved') return
    const lacked = answered.filter(({ key }) => theirs.get(key) === undefined)
    tombstones.consult(lacked)
    strays.consult(lacked)
    for (const { item } of intake.take(response.bundle, key => offered.has(key))) live.refresh(item)
    for (const item of answered) {
      if (item.hash !== theirs.get(item.key)) continue
      live.refresh(item)
      this.settle(item, response.isSafe)
    }
  }
}
