// Gathers assets from the neighbours who have them, or else from their keepers: coarse before fine, and nearest first.
import { MAX_SOUGHT, type Said } from '../../messaging/messages.js'
import type { AssetReader } from '../../model/keeping.js'
import { CALL_TIMEOUT_MS, MAX_PULLS } from '../../model/limits.js'
import { groupBy } from '../../model/lists.js'
import { Refusal } from '../../model/refusal.js'
import { assetIn, prefixOf } from '../../wire/blocks.js'
import { peerOf, type Member } from '../../wire/configurations.js'
import type { Block } from '../../wire/records.js'
import { positionOf } from '../../wire/ring.js'
import { Download } from './download.js'
import type { Needs } from './needs.js'

/** Assets that are gathered at once. */
const ACTIVE = 4
/** Blocks that are asked for at once, in all and of one neighbour. */
const MAX_ASKED = 32
const MAX_ASKED_OF_ONE = 12
/** A neighbour that lacked a block is left alone for this long, and given up after so many times in a row. */
const LACKING = { ms: 500, times: 4 }
/** A giver that has sent nothing for this long is passed over. */
const SILENT_MS = 4000
const SEEK_EVERY_MS = 2000
/** For neighbours to say that they have it, before the keepers are troubled. */
const ANSWER_MS = 400
const KEEPERS_MS = 5000
/** Before its keepers are sought again. If nobody has it, the assets behind it get its turn meanwhile. */
const REST_MS = 2500

interface Holder {
  /** Refusals since its last block. */
  lacks: number
  /** -Infinity if it has had all that it was asked for. */
  lackedAt: number
}

interface Search {
  readonly holders: Map<string, Holder>
  soughtAt: number
  readonly since: number
  restsUntil: number
  isEnquiring: boolean
}

/**
 * Each reader gathers from its own place in the digests' order. So those who read together get different blocks from
 * the first giver, and know which ones to ask each other for.
 */
function fromPlaceOf(id: string, sorted: readonly string[]): string[] {
  return [...sorted.filter(digest => digest >= id), ...sorted.filter(digest => digest < id)]
}

function noteHolder({ holders }: Search, id: string): void {
  if (!holders.has(id)) holders.set(id, { lacks: 0, lackedAt: -Infinity })
}

/** Nobody has been found to have any of it, though its keepers were asked. */
function isMissed({ holders, restsUntil }: Search, now: number): boolean {
  return now < restsUntil && [...holders.values()].every(({ lacks }) => lacks > 0)
}

type Parts = Needs<'archiveShards' | 'blockStore' | 'overlay' | 'clock' | 'proofs' | 'neighbours' | 'messenger'>

export class BlockFetcher {
  private downloads: Download[] = []
  private readonly searches = new Map<string, Search>()
  /** By digest. */
  private readonly asked = new Map<string, { asset: string; from: string; at: number }>()
  private isPlanned = false

  constructor(private readonly parts: Parts) {}

  /** Returns a function that gives up, after which the reader hears no more. */
  start(id: string, reader: AssetReader): () => void {
    const { now, blockStore } = this.parts
    const asset = assetIn(id)
    if (!asset) throw new Refusal('bad-option', "That is not an asset's id.")
    this.downloads = this.downloads.filter(({ isOver }) => !isOver)
    if (this.downloads.length >= MAX_PULLS)
      throw new Refusal('too-fast', `At most ${MAX_PULLS} assets are read at once.`)
    const download = new Download(blockStore, asset, reader, now)
    this.downloads.push(download)
    this.planSoon()
    return () => (download.isOver = true)
  }

  onHold(from: Member, { assets }: Said<'holdAssets'>): void {
    for (const asset of assets) {
      const search = this.searches.get(asset)
      if (search) noteHolder(search, peerOf(from))
    }
    this.planSoon()
  }

  onLack(from: Member, { asset, digests }: Said<'lackBlocks'>): void {
    for (const digest of digests) if (this.asked.get(digest)?.from === peerOf(from)) this.asked.delete(digest)
    const holders = this.searches.get(asset)?.holders
    const holder = holders?.get(peerOf(from))
    if (holder) holder.lackedAt = this.parts.now
    if (holder && ++holder.lacks === LACKING.times) holders?.delete(peerOf(from))
    this.planSoon()
  }

  onBlock(from: Member, { bytes }: Said<'block'>): void {
    const { now, proofs, messenger } = this.parts
    const block = proofs.readProof(bytes)
    if (block.kind !== 'block') return
    messenger.send(from, { kind: 'gotBlock', digest: block.digest })
    const holder = this.searches.get(this.asked.get(block.digest)?.asset ?? '')?.holders.get(peerOf(from))
    if (!this.take(block)) return
    if (holder) holder.lacks = 0
    for (const one of this.asked.values()) if (one.from === peerOf(from)) one.at = now
  }

  tick(): void {
    if (this.downloads.length + this.searches.size > 0) this.plan()
  }

  abandon(farewell: Refusal): void {
    for (const download of this.downloads.splice(0)) download.end(farewell)
  }

  private take(block: Block): boolean {
    const { digest, data } = block
    const waiting = this.downloads.filter(({ isOver, missing }) => !isOver && missing.has(digest))
    this.asked.delete(digest)
    for (const asset of new Set(waiting.map(download => download.asset))) this.parts.blockStore.cache(asset, block)
    for (const download of waiting) download.take(digest, data, this.parts.now)
    this.planSoon()
    return waiting.length > 0
  }

  private planSoon(): void {
    if (!this.isPlanned) this.parts.clock.later(0, () => this.plan())
    this.isPlanned = true
  }

  private plan(): void {
    const { now, overlay } = this.parts
    this.isPlanned = false
    for (const [digest, { asset, from, at }] of this.asked) {
      if (now - at < SILENT_MS) continue
      this.asked.delete(digest)
      this.searches.get(asset)?.holders.delete(from)
    }
    for (const download of this.downloads) {
      if (now - download.movedAt < CALL_TIMEOUT_MS) continue
      download.end(new Refusal('unreachable', 'Neither the peers around nor its keepers have given that asset.'))
    }
    const [x, , z] = overlay.self(now).position
    const away = ({ reader: { at } }: Download): number => (at ? (at[0] - x) ** 2 + (at[2] - z) ** 2 : -1)
    this.downloads = this.downloads
      .filter(({ isOver }) => !isOver)
      .sort((a, b) => a.level - b.level || away(a) - away(b))
    const byAsset = groupBy(this.downloads, ({ asset }) => asset)
    for (const asset of this.searches.keys()) if (!byAsset.has(asset)) this.searches.delete(asset)
    const [active, missed]: Download[][] = [[], []]
    for (const [asset, downloads] of byAsset) {
      const search = this.searches.get(asset)
      if (search && isMissed(search, now)) missed.push(downloads[0])
      else if (active.length < ACTIVE) active.push(downloads[0])
      else if (!search?.restsUntil || downloads[0].hasManifest) for (const download of downloads) download.movedAt = now
    }
    this.seek([...byAsset.keys()])
    // Finer blocks would stand in a giver's queue before the coarse ones that it is asked for next.
    const level = active.at(0)?.level
    for (const download of active) if (download.level !== level) download.movedAt = now
    for (const download of [...active.filter(one => one.level === level), ...missed].slice(0, ACTIVE))
      this.ask(download)
  }

  private seek(wanted: readonly string[]): void {
    const { now, neighbours, messenger } = this.parts
    const isDue = ({ soughtAt, holders }: Search): boolean => now - soughtAt >= SEEK_EVERY_MS * (1 + holders.size)
    const assets = wanted.slice(0, MAX_SOUGHT).filter(asset => isDue(this.searchFor(asset)))
    if (assets.length === 0) return
    for (const asset of assets) this.searchFor(asset).soughtAt = now
    for (const id of neighbours.linked) messenger.send(id, { kind: 'seekAssets', assets })
  }

  private searchFor(asset: string): Search {
    if (!this.searches.has(asset)) {
      const since = this.parts.now
      this.searches.set(asset, { holders: new Map(), soughtAt: -Infinity, since, restsUntil: 0, isEnquiring: false })
    }
    return this.searches.get(asset)!
  }

  private ask({ asset, missing }: Download): void {
    const { now, peerId, messenger } = this.parts
    const search = this.searchFor(asset)
    const sorted = [...missing].sort()
    const openFor = (id: string): string[] => fromPlaceOf(id, sorted).filter(digest => !this.asked.has(digest))
    const pending = groupBy([...this.asked.values()], ({ from }) => from)
    const loadOf = (holder: string): number => pending.get(holder)?.length ?? 0
    const holders = [...search.holders].filter(([, { lackedAt }]) => now - lackedAt >= LACKING.ms)
    const share = Math.ceil(missing.size / holders.length)
    for (const [from, { lackedAt }] of holders.sort(([a], [b]) => loadOf(a) - loadOf(b))) {
      const room = Math.min(MAX_ASKED - this.asked.size, Math.min(MAX_ASKED_OF_ONE, share) - loadOf(from))
      const digests = room > 0 ? openFor(lackedAt === -Infinity ? peerId : from).slice(0, room) : []
      for (const digest of digests) this.asked.set(digest, { asset, from, at: now })
      if (digests.length > 0) messenger.send(from, { kind: 'wantBlocks', asset, digests })
    }
    const isAwaited = [...this.asked.values()].some(one => one.asset === asset)
    if (!isAwaited && !search.isEnquiring && now >= search.restsUntil && now - search.since >= ANSWER_MS)
      this.turnToKeepers(asset, search)
  }

  /** They give blocks as any neighbour does, at their own pace. */
  private turnToKeepers(asset: string, search: Search): void {
    const { now, peerId, archiveShards } = this.parts
    search.isEnquiring = true
    const position = positionOf(prefixOf(asset))
    archiveShards.shardClient.ask(position, { kind: 'ping' }, { endsAt: now + KEEPERS_MS }, outcome => {
      const members = typeof outcome === 'string' ? [] : outcome.config.members.map(peerOf)
      for (const member of members) if (member !== peerId) noteHolder(search, member)
      search.isEnquiring = false
      search.restsUntil = this.parts.now + REST_MS
      this.planSoon()
    })
  }
}
