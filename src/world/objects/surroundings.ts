// What is around this peer: the objects on the tiles that it follows, and the avatars.
import type { Neighbour } from '../../../overlay/index.js'
import { restingRadius } from '../../crdt/frames.js'
import type { Props } from '../../model/avatar-props.js'
import { AVATAR_HEIGHT, LOG_MS } from '../../model/limits.js'
import { add, metresTo } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import { EAGERNESS, type Eagerness } from '../../model/world.js'
import { keyOf } from '../../wire/fields.js'
import { zoneOf } from '../../wire/ids.js'
import { shellOf } from './containers.js'
import { FAR } from './interest.js'
import type { LiveObject } from './live-object.js'
import type { Needs } from './needs.js'
import type { Tile } from './tile.js'

interface Near {
  version: number
  activeVersion: number
  self: Neighbour
  /** Parents first. */
  objects: LiveObject[]
  solids: LiveObject[]
  walls: LiveObject[]
  seats: LiveObject[]
  ofScene: LiveObject[]
}

interface NearAvatar {
  id: string
  name: string
  props: Props
  position: Readonly<Vector3>
  velocity: Readonly<Vector3>
}

export class Surroundings {
  eagerness: Eagerness = 'shares'
  private room: LiveObject | undefined = undefined
  private near: Near | undefined = undefined
  /** Scenery that reaches beyond the tiles next to its own. */
  private large: LiveObject[] = []
  private shellTiles = new Set<Tile>()
  /** Where this peer has been lately, oldest first; undefined while it was not placed. */
  private readonly trail: Array<{ since: number; self: Neighbour | undefined }> = []
  private seen: { at: number; all: NearAvatar[] } | undefined = undefined

  constructor(private readonly parts: Needs<'overlay' | 'neighbours' | 'store' | 'interest' | 'containers'>) {}

  get objects(): readonly LiveObject[] {
    if (this.near?.version !== this.parts.store.version) this.near = undefined
    return this.current().objects
  }

  get ofScene(): readonly LiveObject[] {
    return this.current().ofScene
  }

  /** The same array for as long as no body comes, goes or changes. */
  get solids(): readonly LiveObject[] {
    return this.current().solids
  }

  get walls(): readonly LiveObject[] {
    return this.current().walls
  }

  get seats(): readonly LiveObject[] {
    return this.current().seats
  }

  /** This peer's own first, if it has one. Those across a container's wall count too, since a door's trigger must see both sides. */
  get avatars(): readonly NearAvatar[] {
    const { overlay, now, peerId, neighbours, hasAvatar } = this.parts
    if (this.seen?.at === now) return this.seen.all
    const others = overlay.look(now, false, true).map(({ peerRecord: { id, name }, props, position, velocity }) => ({
      id,
      name,
      props: props as Props,
      position,
      velocity
    }))
    const { position, velocity } = overlay.self(now)
    const own = {
      id: peerId,
      name: neighbours.self.peerRecord?.name ?? '',
      props: overlay.props as Props,
      position,
      velocity
    }
    this.seen = { at: now, all: hasAvatar ? [own, ...others] : others }
    return this.seen.all
  }

  noteScenery(): void {
    const { store, tileMetres } = this.parts
    this.large = [...store.objects.values()].filter(one => one.isFixture && restingRadius(one) > tileMetres / 2)
  }

  /** Whether this peer has followed the tile without a break since then. */
  hasFollowed(tile: Tile, since: number): boolean {
    return this.followedSince(tile, since) <= since
  }

  /** Infinity if it does not follow the tile. It looks no further back than it takes to pass `enough`. */
  followedSince(tile: Tile, enough = -Infinity): number {
    let start = Infinity
    for (let i = this.trail.length - 1; i >= 0 && start > enough; i--) {
      const { self, since } = this.trail[i]
      if (!self || this.parts.interest.tierOf(self, tile) === FAR) break
      start = since
    }
    return start
  }

  /** Tells the overlay which container the avatar is in, and how gladly this peer runs objects. */
  tick(): void {
    const { overlay, now, containers, neighbours, store } = this.parts
    const room =
      store.containers.size > 0 ? containers.at(add(overlay.self(now).position, [0, AVATAR_HEIGHT / 2, 0])) : undefined
    const [zone, willingness] = [room ? zoneOf(room.id) : 0, EAGERNESS.indexOf(this.eagerness)]
    if (room === this.room && willingness === neighbours.self.willingness) return
    this.room = room
    overlay.setRole(now, zone, willingness)
    neighbours.outdate()
    this.review()
  }

  review(): void {
    const { now, overlay, neighbours } = this.parts
    const self = overlay.isPlaced ? neighbours.self : undefined
    const last = this.trail.at(-1)
    if (!last || !(last.self && self ? isSame(last.self, self) : last.self === self))
      this.trail.push({ since: now, self })
    while (this.trail.length > 1 && now - this.trail[1].since > LOG_MS) this.trail.shift()
    this.findShells()
  }

  private findShells(): void {
    const { store, neighbours } = this.parts
    if (store.containers.size + this.shellTiles.size === 0) return
    const zones = new Set([neighbours.self, ...neighbours.others].map(({ zone }) => zone))
    for (const tile of this.shellTiles) tile.shellOf = []
    this.shellTiles.clear()
    for (const container of store.containers) {
      const zone = zoneOf(container.id)
      if (!zones.has(zone) || container.isDead) continue
      for (const tile of new Set(shellOf(container).map(({ tile }) => tile))) {
        tile.shellOf = [...tile.shellOf, zone]
        this.shellTiles.add(tile)
      }
    }
  }

  private current(): Near {
    const { store, interest, neighbours } = this.parts
    const { self } = neighbours
    if (this.near?.activeVersion === store.activeVersion && isSame(this.near.self, self)) return this.near
    const { version, activeVersion } = store
    const near: Near = { version, activeVersion, self, objects: [], solids: [], walls: [], seats: [], ofScene: [] }
    const tileIds = store.tiles.size > 0 ? store.tileIdsAround(self, interest.followMetres) : []
    const tiles = tileIds.flatMap(tileId => store.tiles.get(keyOf(tileId)) ?? []).filter(tile => interest.follows(tile))
    const isAround = (object: LiveObject): boolean =>
      object.tile.zone === self.zone && metresTo(self, object.tile) <= interest.followMetres + restingRadius(object)
    const beyond = [...this.large.filter(isAround), ...(this.room ? shellOf(this.room) : [])]
    const byDepth: LiveObject[][] = []
    const extra = new Set(beyond.filter(({ tile }) => !tiles.includes(tile)))
    for (const objects of [...tiles.map(({ objects }) => objects), extra]) {
      for (const object of objects) {
        if (object.isDead || object.isLayer) continue
        const { body, drives } = object.blueprint
        ;(byDepth[object.depth] ??= []).push(object)
        if (object.isOfScene) near.ofScene.push(object)
        if (body) near.solids.push(object)
        if (body === 'fixed') near.walls.push(object)
        if (drives?.includes('riders')) near.seats.push(object)
      }
    }
    near.objects = byDepth.length === 1 ? byDepth[0] : byDepth.flat()
    return (this.near = near)
  }
}

function isSame(a: Neighbour, b: Neighbour): boolean {
  return a.x === b.x && a.z === b.z && a.zone === b.zone
}
