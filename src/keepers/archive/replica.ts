// A replica in one of the archive's shards. Its items merge in any order, so Raft only says who holds them, and when they are safe.
import type { Asked, Bundle, Carried, Chunk, Command, Request } from '../../messaging/shard-messages.js'
import { isBlockKey } from '../../wire/blocks.js'
import { peerOf, SAFE_MEMBERS, type Configuration, type Member } from '../../wire/configurations.js'
import { covers } from '../../wire/ring.js'
import { isObjectKey, isTombstoneKey } from '../disk/item-keys.js'
import { bucketOf } from '../disk/item-order.js'
import { mayBeMoving, wasSaved, type Item, type Omission } from '../disk/items.js'
import type { Leader } from '../raft/leader.js'
import type { Reply } from '../shards/handler.js'
import { fetched, keyHolding, listing } from '../shards/item-reads.js'
import { Membership } from '../shards/membership.js'
import { Replica } from '../shards/replica.js'
import type { Parts } from './needs.js'

/** For those who hold a lost shard's items to find the new one, and offer them. */
export const GATHERING_MS = 120_000
/** A shard that was just founded by a repair most likely has a rival. */
const GATHERING_REGISTER_MS = 3000
const SAVE_CLOCK_MS = 10_000
/** Group commit: a lone save of a few edits goes to the followers at once, and those within this time go together. */
const GROUP_MS = 750
const MAX_GROUPED_ITEMS = 32

export class ArchiveReplica extends Replica {
  declare protected readonly parts: Parts
  private savedClockMs = 0
  /** Saves that this leader has merged, and has not given its followers yet. */
  private group: Array<{ items: Item[]; answer: () => void }> = []
  private committedAt = -Infinity

  constructor(parts: Parts, config: Configuration) {
    super(parts, parts.archiveShards, config, parts.items)
  }

  get isGathering(): boolean {
    return this.config.repairs > 0 && this.raft.clockMs < GATHERING_MS
  }

  serve(from: Member, position: number, request: Request, reply: Reply): true {
    if (request.kind === 'list') this.list(position, request, reply)
    else if (request.kind === 'fetch')
      reply(fetched(this.items, this.config, request, some => this.parts.intake.pack(some)))
    else if (request.kind === 'save') this.take(from, request, reply)
    else if (request.kind === 'locate')
      reply({
        kind: 'located',
        key: keyHolding(this.items.within(this.config), request.id),
        isGathering: this.isGathering
      })
    else reply({ kind: 'done' })
    return true
  }

  apply(command: Command): void {
    if (command.kind === 'put' && !this.raft.lead) this.merge(command.bundle)
  }

  changedBy(command: Command): Bundle['items'] {
    return command.kind === 'put' ? command.bundle.items : []
  }

  packForFollower(some: readonly Item[], isGiven: Omission, bytes: number): Bundle {
    // Whatever a follower is given, it takes for the whole shard's.
    this.replicate(some)
    return this.parts.intake.pack(some, isGiven, bytes)
  }

  restore(): (chunk: Chunk) => void {
    const { uploader, strays, candidacy, quota } = this.parts
    const sent = new Set<Item>()
    // A learner that runs out of room gives up its replica.
    const isWanted = (key: string): boolean => this.owns(key) && (this.raft.isVoter || !quota.isOverfull)
    return ({ bundle, rest }) => {
      for (const item of this.merge(bundle, isWanted)) sent.add(item)
      if (!rest) return
      // What only this peer has, the shard should have.
      const extra = this.items.within(this.config).filter(one => !sent.has(one) && rest.buckets.includes(bucketOf(one)))
      const left = new Set(extra.filter(item => strays.hasLeft(item)))
      for (const item of extra)
        if (left.has(item)) uploader.discard(item)
        else uploader.note(item, false)
      this.reconfigurations = rest.reconfigurations
      candidacy.reweigh(this)
    }
  }

  vacate(): void {
    const { config, items, raft } = this
    const heirs = this.shards.replicas.all.filter(other => other.config.era === config.era)
    for (const item of items.within(config)) {
      // Keep the items, since the rival that this shard dissolved into may be an impostor.
      if (raft.successors?.length === 0 && !this.isGathering) items.mark(item, { isOwn: true })
      if (!heirs.some(heir => covers(heir.config, item.position))) this.parts.uploader.note(item, false)
    }
  }

  override tick(): void {
    const { config, raft } = this
    if (this.parts.now - this.committedAt >= GROUP_MS) this.commitGroup()
    super.tick()
    if (config.repairs === 0 || this.savedClockMs >= GATHERING_MS || raft.clockMs - this.savedClockMs < SAVE_CLOCK_MS)
      return
    this.savedClockMs = raft.clockMs
    this.save()
  }

  protected override get registerMs(): number {
    return this.isGathering ? GATHERING_REGISTER_MS : super.registerMs
  }

  protected membershipUnder(leader: Leader<Carried>): Membership {
    return new Membership(this.parts, this, leader)
  }

  private merge(bundle: Bundle, isWanted = this.owns): Item[] {
    const { intake, uploader } = this.parts
    const taken = intake.take(bundle, isWanted)
    for (const { item, hash } of taken) uploader.note(item, item.hash === hash)
    return taken.map(({ item }) => item)
  }

  /** Gives the followers what this peer has of these items and they may not. */
  private replicate(some: readonly Item[]): void {
    const { uploader, intake } = this.parts
    const changed = intake.withAncestors(some).filter(({ isSaved }) => !isSaved)
    while (changed.length > 0 && !this.raft.successors) {
      const bundle = this.items.pack(changed, wasSaved)
      for (const item of changed.splice(0, bundle.items.length)) uploader.note(item, true)
      this.raft.lead!.propose({ kind: 'put', bundle })
    }
  }

  private list(low: number, request: Asked<'list'>, reply: Reply): void {
    const { now, archive } = this.parts
    const { tiles, zones } = request
    let isSettling = false
    const isListed = (item: Item): boolean => {
      if (tiles === 0) return true
      if (!archive.liesOn(item, tiles, zones)) return false
      const isMoving = mayBeMoving(item, now)
      isSettling ||= isMoving
      return !isMoving
    }
    const listed = listing(this, low, request, isListed)
    reply({ kind: 'listed', ...listed, isSettling, isGathering: this.isGathering })
  }

  private take(from: Member, { hashes, bundle, stalled }: Asked<'save'>, reply: Reply): void {
    const { now, peerId, quota, intake } = this.parts
    const { items, config } = this
    const sent = items.unpack(bundle, this.owns)
    for (const { key, proofs } of sent)
      if (!quota.isFull || items.get(key) || (isTombstoneKey(key) && !quota.isOverfull))
        intake.merge(key, proofs, false)
    for (const { key, hash } of stalled) {
      const item = items.get(key)
      if (item?.hash === hash && this.owns(key)) item.changedAt = -Infinity
    }
    const asked = [...sent, ...hashes.filter(({ key }) => this.owns(key))].flatMap(({ key }) => items.get(key) ?? [])
    // All readers of an asset offer its blocks. Those that the leader has, it saves itself, a few at a time.
    const isPassedOn = ({ key }: Item): boolean =>
      !isBlockKey(key) || peerOf(from) === peerId || sent.some(one => one.key === key)
    const theirs = new Map(bundle.items.map(({ key, fingerprints }) => [key, new Set(fingerprints)]))
    const differing = sent.flatMap(({ key, hash }) => [items.get(key) ?? []].flat().filter(item => item.hash !== hash))
    const response = {
      kind: 'saved',
      hashes: [...bundle.items, ...hashes].map(({ key }) => (this.owns(key) ? items.get(key)?.hash : undefined)),
      bundle: items.pack(differing, ({ key }, fingerprint) => theirs.get(key)!.has(fingerprint)),
      isSafe: config.members.length >= SAFE_MEMBERS
    } as const
    this.group.push({ items: asked.filter(isPassedOn), answer: () => reply(response) })
    const canWait = sent.length <= MAX_GROUPED_ITEMS && asked.every(item => isObjectKey(item.key) && !item.isRemoved)
    if (!canWait || now - this.committedAt >= GROUP_MS) this.commitGroup()
  }

  private commitGroup(): void {
    const { raft, items } = this
    const group = this.group.splice(0)
    // Those who get no answer ask again.
    if (group.length === 0 || !raft.lead || raft.successors) return
    const held = group.flatMap(save => save.items).filter(item => items.get(item.key) === item)
    if (held.some(({ isSaved }) => !isSaved)) this.committedAt = this.parts.now
    this.replicate(held)
    for (const { answer } of group) raft.lead.afterCommit(answer)
  }
}
