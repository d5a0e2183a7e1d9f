// What must hold among the peers once objects have settled. Each check returns one line for each violation.
import { isDeepStrictEqual } from 'node:util'
import { LOOK_REACH } from '../../../overlay/index.js'
import { distance } from '../../../src/model/maths.js'
import type { ObjectView, Vector3 } from '../../../src/world/index.js'
import { liveCopies, modelCopy, type Census, type Copy, type ObjectsSnapshot, type Watcher } from './census.js'

const TOLERANCE_METRES = 0.01
const TOLERANCE_RADIANS = 0.02
/** A body that its steward moved by less than this, over all the censuses, is at rest. */
const REST_METRES = 0.001
/** This near to a room's wall, a peer may count itself on either side. */
const WALL_METRES = 0.05
/** Beyond `LOOK_REACH`, since a site or an estimate may be a little off. */
const REACH_SLACK = 1.05

export function checkCopies(snapshot: ObjectsSnapshot): string[] {
  const { census, earlier } = snapshot
  return [...census].flatMap(([id, copies]) => {
    const model = modelCopy(census, id)
    if (model === undefined) return []
    const label = labelOf(model.view)
    if (new Set(copies.map(({ peer }) => peer)).size < copies.length) return [`${label} is held twice by one peer`]
    const removed = copies.filter(({ isRemoved }) => isRemoved)
    if (removed.length > 0)
      return [`${label} is removed in ${names(removed)}, but not in ${names(liveCopies(census, id))}`]
    // The records of a restless object are always on their way to someone, so they need agree only now and then.
    const isRestless = !isAtRest(snapshot, model) || model.view.behaviours.some(type => type !== 'counter')
    const hashAt = (at: Census, peer: string): number | undefined => at.get(id)?.find(copy => copy.peer === peer)?.hash
    const agreed = ({ peer }: Copy): boolean =>
      earlier.some(at => hashAt(at, peer) !== undefined && hashAt(at, peer) === hashAt(at, model.peer))
    for (const copy of copies) {
      const differs = copy.hash !== model.hash && !(isRestless && agreed(copy))
      const problem = difference(snapshot, model, copy.view) ?? (differs ? 'other records' : undefined)
      if (problem !== undefined) return [`${label} has ${problem} in ${copy.peer}, against ${model.peer}`]
    }
    return []
  })
}

export function checkStewards({ census }: ObjectsSnapshot): string[] {
  return [...census.keys()].flatMap(id => {
    const copies = liveCopies(census, id)
    if (copies.length === 0) return []
    const label = labelOf(copies[0].view)
    const stewards = copies.filter(({ isSteward }) => isSteward)
    const runners = copies.filter(({ isRunning }) => isRunning)
    const inHand = copies.filter(({ view }) => view.holder !== null)
    if (stewards.length === 0) return [`${label} has no steward among its holders ${names(copies)}`]
    if (stewards.length > 1) return [`${label} has ${stewards.length} stewards: ${names(stewards)}`]
    if (runners.length > 1) return [`${label} runs in ${names(runners)}`]
    return inHand.length > 0 ? [`${label} is still in someone's hand, for ${names(inHand)}`] : []
  })
}

export function checkLooks(snapshot: ObjectsSnapshot): string[] {
  const models = new Map<string, Copy>()
  for (const id of snapshot.census.keys()) {
    const model = modelCopy(snapshot.census, id)
    if (model !== undefined) models.set(id, model)
  }
  const rooms = [...models.values()].map(({ view }) => view).filter(({ container }) => container)
  const looks = snapshot.watchers.flatMap(watcher => checkLook(snapshot, models, rooms, watcher))
  return [...checkZones(snapshot.watchers, rooms), ...looks]
}

/** The overlay's checks take zones as given, so here they are checked against the rooms. */
function checkZones(watchers: readonly Watcher[], rooms: readonly ObjectView[]): string[] {
  const sideOfZone = new Map<number, ObjectView | null>([[0, null]])
  const zoneOfSide = new Map<ObjectView | null, number>([[null, 0]])
  return watchers.flatMap(({ name, position, zone }) => {
    const side = sideOf(rooms, position)
    if (side === undefined) return []
    if (!sideOfZone.has(zone) && !zoneOfSide.has(side)) {
      sideOfZone.set(zone, side)
      zoneOfSide.set(side, zone)
    }
    return zoneOfSide.get(side) === zone
      ? []
      : [`${name} is in the wrong zone ${side ? `in ${labelOf(side)}` : 'outside'}`]
  })
}

function checkLook(
  snapshot: ObjectsSnapshot,
  models: ReadonlyMap<string, Copy>,
  rooms: readonly ObjectView[],
  { name, position, sees }: Watcher
): string[] {
  const violations: string[] = []
  const side = sideOf(rooms, position)
  const inSight = new Set(sees.map(({ id }) => id))
  const listed = new Set<string>()
  for (const view of sees) {
    const model = models.get(view.id)
    const report = (problem: string): number => violations.push(`${name} sees ${labelOf(view)} ${problem}`)
    if (listed.has(view.id)) report('twice')
    else if (model === undefined) report('which nobody holds')
    else if (view.parent !== null && inSight.has(view.parent) && !listed.has(view.parent)) report('before its parent')
    else {
      const root = rootOf(models, model.view)
      const metres = Math.min(...[root, model.view].map(({ worldPosition }) => apartOnGround(worldPosition, position)))
      const problem = difference(snapshot, model, view)
      if (problem !== undefined) report(`with ${problem}, against ${model.peer}`)
      else if (isOnSide(rooms, side, model.view, root) === false) report('through a wall')
      else if (metres > REACH_SLACK * LOOK_REACH * snapshot.aoi + Math.hypot(...root.worldSize)) report('out of range')
    }
    listed.add(view.id)
  }
  for (const { view } of models.values()) {
    if (listed.has(view.id)) continue
    const root = rootOf(models, view)
    const metres = Math.max(distance(root.worldPosition, position), distance(view.worldPosition, position))
    if (metres > snapshot.aoi || isOnSide(rooms, side, view, root) !== true) continue
    violations.push(`${name} misses ${labelOf(view)}, ${metres.toFixed(2)} m away`)
  }
  return violations
}

function difference(snapshot: ObjectsSnapshot, model: Copy, view: ObjectView): string | undefined {
  const { props, parent, position, rotation, behaviours } = model.view
  if (!isDeepStrictEqual(view.props, props))
    return `the properties ${JSON.stringify(view.props)} for ${JSON.stringify(props)}`
  if (view.parent !== parent) return 'another parent'
  const metres = distance(view.position, position)
  const cosine = Math.abs(rotation.reduce((sum, part, i) => sum + part * view.rotation[i], 0))
  const isTurned = !behaviours.includes('spinner') && !(cosine >= Math.cos(TOLERANCE_RADIANS / 2))
  if ((metres <= TOLERANCE_METRES && !isTurned) || !isAtRest(snapshot, model)) return undefined
  return metres <= TOLERANCE_METRES ? 'another rotation' : `a place ${metres.toFixed(3)} m off`
}

/** Once all hands have let go, only a dynamic body has a reason to move. */
function isAtRest({ earlier }: ObjectsSnapshot, { view, peer }: Copy): boolean {
  if (view.body !== 'dynamic') return true
  const before = earlier.flatMap(census => census.get(view.id)?.filter(copy => copy.peer === peer) ?? [])
  return !before.some(copy => distance(copy.view.position, view.position) > REST_METRES)
}

/** The room around a point; null outside them all; undefined at a wall, or where two overlap. Rooms are upright. */
function sideOf(rooms: readonly ObjectView[], point: Readonly<Vector3>): ObjectView | null | undefined {
  const isWithin = ({ worldPosition, worldSize }: ObjectView, margin: number): boolean =>
    point.every((part, axis) => Math.abs(part - worldPosition[axis]) <= worldSize[axis] / 2 + margin)
  const around = rooms.filter(room => isWithin(room, WALL_METRES))
  if (around.length === 0) return null
  return around.length === 1 && isWithin(around[0], -WALL_METRES) ? around[0] : undefined
}

/** Undefined where either answer is right, as for a root that stands in a room without being its child. */
function isOnSide(
  rooms: readonly ObjectView[],
  side: ObjectView | null | undefined,
  view: ObjectView,
  root: ObjectView
): boolean | undefined {
  if (side === undefined) return undefined
  if (root.container && root !== view) return side === root
  if (view === side) return true
  const others = rooms.filter(room => room !== root)
  return sideOf(others, root.worldPosition) === null ? side === null : undefined
}

function rootOf(models: ReadonlyMap<string, Copy>, view: ObjectView): ObjectView {
  const parent = view.parent === null ? undefined : models.get(view.parent)
  return parent === undefined ? view : rootOf(models, parent.view)
}

function apartOnGround(a: Readonly<Vector3>, b: Readonly<Vector3>): number {
  return Math.hypot(a[0] - b[0], a[2] - b[2])
}

/** A storm names each object by its kind. */
function labelOf({ name, id }: ObjectView): string {
  return `${name} ${id}`
}

function names(copies: readonly Copy[]): string {
  const peers = copies.slice(0, 6).map(({ peer }) => peer)
  return peers.join(',') + (copies.length > peers.length ? ',…' : '')
}
