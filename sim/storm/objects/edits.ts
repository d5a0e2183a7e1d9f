// The acts that change what is stored: spawning, editing, removing, and adding to a counter.
import type { Done, ObjectOptions, Vector3 } from '../../../src/world/index.js'
import { between, oneOf } from '../../kernel/random.js'
import { nameOf } from './census.js'
import { editOf, lineageOf, type Change, type Edit, type Tracked, type Kind } from './history.js'
import { mayEdit, type Harness, type Target } from './harness.js'
import type { Peer } from '../../engine/peer.js'

/** Repeats weight the draw. */
const KINDS: readonly Kind[] = [
  'crate',
  'crate',
  'crate',
  'crate',
  'crate',
  'part',
  'part',
  'part',
  'counter',
  'spinner',
  'timer',
  'body'
]
const MAX_ROOMS = 2
const ROOM_SHARE = 0.1
const ROOM_RADII = 0.4
const MAX_GENERATIONS = 3
const SHARED_SHARE = 0.75
const LASTING_SHARE = 0.8
/** Long enough that a timer's state is at times the same everywhere. */
const TIMER_SECONDS = 3

export class Editor {
  readonly rooms: Array<{ position: Vector3; metres: number }> = []
  private serial = 0

  constructor(
    private readonly harness: Harness,
    private readonly hasBodies: boolean
  ) {}

  spawn(peer: Peer): void {
    const { harness } = this
    const { random } = harness
    let kind = this.rooms.length < MAX_ROOMS && random() < ROOM_SHARE ? 'room' : oneOf(random, KINDS)
    const parent = kind === 'part' ? this.parentFor(peer) : undefined
    if ((kind === 'part' && parent === undefined) || (kind === 'body' && !this.hasBodies)) kind = 'crate'
    const options: ObjectOptions = {
      name: kind,
      shared: kind === 'counter' || kind === 'room' || random() < SHARED_SHARE,
      lasting: kind === 'counter' || random() < LASTING_SHARE,
      ...this.particulars(kind, peer.position, parent)
    }
    const tracked: Tracked = {
      ...newChange(),
      id: '',
      kind,
      parent: parent?.view.id ?? null,
      creator: nameOf(peer),
      isLasting: options.lasting!,
      wasHandled: false,
      edits: [],
      adds: { acknowledged: 0, unanswered: 0 }
    }
    const spawn = (done: Done): void => void (tracked.id = peer.world.spawn(peer.now, options, done))
    if (harness.ask(peer, `spawn of a ${kind}`, spawn, acknowledging(tracked)) !== undefined) return
    harness.history.objects.set(tracked.id, tracked)
    harness.stir(tracked.id)
    if (kind === 'room') this.rooms.push({ position: options.position!, metres: options.size![0] })
  }

  set(peer: Peer, { view, tracked }: Target, key: string, position?: Vector3): void {
    const edit: Edit = { ...newChange(), key, value: ++this.serial, over: editOf(tracked, view.props[key]), position }
    const changes = { props: { [key]: edit.value }, ...(position && { position }) }
    const set = (done: Done): void => peer.world.set(peer.now, tracked.id, changes, done)
    if (this.harness.ask(peer, `edit of ${tracked.id}`, set, acknowledging(edit)) === undefined)
      tracked.edits.push(edit)
  }

  /** A property goes with the position, and shows which move won. */
  move(peer: Peer, target: Target): void {
    this.harness.stir(target.tracked.id)
    this.set(peer, target, 'moved', this.harness.placeAround(target.view.position, 0.5))
  }

  remove(peer: Peer, { tracked }: Target): void {
    const removal = tracked.removal ?? newChange()
    const remove = (done: Done): void => peer.world.remove(peer.now, tracked.id, done)
    if (this.harness.ask(peer, `removal of ${tracked.id}`, remove, acknowledging(removal)) === undefined)
      tracked.removal = removal
  }

  add(peer: Peer, { tracked: { id, adds } }: Target): void {
    const tell = (done: Done): void => peer.world.tell(peer.now, id, 'add', 1, done)
    const answered: Done = refusal => {
      if (refusal?.code !== 'unreachable' && refusal?.code !== 'left') adds.unanswered--
      if (refusal === undefined) adds.acknowledged++
    }
    if (this.harness.ask(peer, `add to ${id}`, tell, answered) === undefined) adds.unanswered++
  }

  private parentFor(peer: Peer): Target | undefined {
    const { history, random } = this.harness
    const fitting = this.harness
      .targets(peer)
      .filter(({ view, tracked }) => mayEdit(peer, view) && lineageOf(history, tracked).length < MAX_GENERATIONS)
    const rooms = fitting.filter(({ view }) => view.container)
    return oneOf(random, rooms.length > 0 && random() < 0.5 ? rooms : fitting)
  }

  private particulars(kind: Kind, near: Vector3, parent: Target | undefined): ObjectOptions {
    const { harness } = this
    if (parent !== undefined) {
      const [x, z] = [between(harness.random, -1, 1), between(harness.random, -1, 1)]
      return { parent: parent.view.id, position: [x, 0, z] }
    }
    if (kind === 'room') {
      const metres = ROOM_RADII * harness.simulation.settings.aoi
      return { position: harness.placeAround(near, 1, false), container: true, size: [metres, 6, metres] }
    }
    if (kind === 'body') return { position: harness.placeAround(near, 3), body: 'dynamic' }
    const position = harness.placeAround(near, 0.5)
    if (kind === 'crate') return { position }
    return { position, behaviours: [kind === 'timer' ? { type: kind, seconds: TIMER_SECONDS } : { type: kind }] }
  }
}

function newChange(): Change {
  return { isAcknowledged: false, isForfeit: false }
}

function acknowledging(change: Change): Done {
  return refusal => {
    change.isAcknowledged ||= refusal === undefined
  }
}
