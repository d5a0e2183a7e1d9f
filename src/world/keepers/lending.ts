// A leader's answers about stored items: what it has, the items themselves, and taking in new ones.
import { isBlockKey } from '../assets/blocks.js'
import type { Core } from '../core.js'
import { peerOf, SAFE_MEMBERS, type Member } from './charters.js'
import type { Reply } from './desk.js'
import { inOrder, isRecordKey, mayBeMoving, type Item } from './items.js'
import type { Leader } from './leader.js'
import { MAX_BATCH, type Asked } from './messages.js'
import { covers, positionOf } from './ring.js'

export class Lending {
  constructor(private readonly core: Core) {}

  list({ seat }: Leader, low: number, request: Asked<'list'>, reply: Reply): true {
    const { high, afterKey, prefix, tiles, zones } = request
    const { now, keepers } = this.core
    const { items, archive } = keepers
    let isSettling = false
    const isListed = (item: Item): boolean => {
      if (!item.key.startsWith(prefix) || (item.position === low && item.key <= afterKey)) return false
      if (tiles === 0) return true
      if (!archive.liesOn(item, tiles, zones)) return false
      const isMoving = mayBeMoving(item, now)
      isSettling ||= isMoving
      return !isMoving
    }
    const found = high > low ? items.within({ low, high: Math.min(high, seat.charter.high) }).filter(isListed) : []
    const hashes = found.sort(inOrder).slice(0, MAX_BATCH)
    reply({ kind: 'listed', hashes, isEnd: hashes.length === found.length, isSettling })
    return true
  }

  fetch({ seat }: Leader, { keys }: Asked<'fetch'>, reply: Reply): true {
    const { items, intake } = this.core.keepers
    const found = keys.map(key => (covers(seat.charter, positionOf(key)) ? items.get(key) : undefined))
    const bundle = intake.pack(found.filter(item => item !== undefined))
    const packed = new Set(bundle.items.map(({ key }) => key))
    const firstLeft = found.findIndex(item => item && !packed.has(item.key))
    reply({ kind: 'fetched', bundle, count: firstLeft < 0 ? keys.length : firstLeft })
    return true
  }

  save(leader: Leader, from: Member, { hashes, bundle, stalled }: Asked<'save'>, reply: Reply): true {
    const { items, intake, credence } = this.core.keepers
    const { seat } = leader
    const isOwn = ({ key }: { key: string }): boolean => covers(seat.charter, positionOf(key))
    const sent = items.unpack({ ...bundle, items: bundle.items.filter(isOwn) })
    for (const { key, sheets } of sent) {
      if (items.isFull && !items.get(key)) continue
      if (!isRecordKey(key) || (sheets.length === 1 && credence.believes(seat, from, key, sheets[0])))
        intake.merge(key, sheets, false)
    }
    for (const { key, hash } of stalled.filter(isOwn)) {
      const item = items.get(key)
      if (item?.hash === hash) item.changedAt = -Infinity
    }
    const asked = [...sent, ...hashes.filter(isOwn)].flatMap(({ key }) => items.get(key) ?? [])
    // All readers of an asset offer its blocks. Those that the leader has, it saves itself, a few at a time.
    const isPassedOn = ({ key }: Item): boolean =>
      !isBlockKey(key) || peerOf(from) === this.core.peerId || sent.some(one => one.key === key)
    leader.replicate(asked.filter(isPassedOn))
    const theirs = new Set(bundle.items.flatMap(({ marks }) => marks))
    const differing = sent.flatMap(({ key, hash }) => [items.get(key) ?? []].flat().filter(item => item.hash !== hash))
    const response = {
      kind: 'saved',
      hashes: asked.slice(0, MAX_BATCH).map(({ key, hash }) => ({ key, hash })),
      bundle: items.pack(differing, (_, mark) => theirs.has(mark)),
      isSafe: seat.charter.members.length >= SAFE_MEMBERS
    } as const
    leader.afterCommit(() => reply(response))
    return true
  }
}
