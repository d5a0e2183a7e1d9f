// What a town's users do with shared objects, on any system, and how long their edits take to show.
import { seededRandom } from '../../overlay/index.js'
import { quantile } from '../../sim/metrics/statistics.js'
import type { Vector3 } from '../../src/index.js'
import { distance } from '../../src/model/maths.js'
import { AOI, walkOf, type Motion, type Walk } from './walks.js'

export const OBJECTS_EACH = 10
/** Between one user's edits, on average. */
const EDIT_MS = 1000
/** A later one counts as missed. */
const LATE_MS = 2000

/** An edit writes its own time into an object, as milliseconds since `epochMs`. */
export interface Things {
  spawn(position: Vector3): unknown
  inView(): Array<{ id: string; position: Readonly<Vector3> }>
  set(id: string, stamp: number): unknown
  listen(hear: (id: string, stamp: number) => void): void
}

type Note = { id: string; stamp: number; atMs: number }
export interface Diary {
  made: Array<Note & { position: Readonly<Vector3> }>
  seen: Note[]
  /** Edits whose call failed, as it does when the machine is overloaded. */
  failed: number
}

/** A user's answers: `edit` scatters its objects over the town and begins, and `diary` says what has happened since. */
export function editorOf(
  things: Things,
  settings: Walk & { epochMs: number }
): { edit(): Promise<void>; diary(): Diary } {
  const { seed, index, epochMs } = settings
  const [random, motionAt] = [seededRandom(-1000 * seed - index), walkOf(settings)]
  const diary: Diary = { made: [], seen: [], failed: 0 }

  function editOne(): void {
    const atMs = Date.now()
    const near = things.inView().filter(({ position }) => distance(position, motionAt(atMs).position) < AOI)
    const { id, position } = near[Math.floor(random() * near.length)] ?? {}
    if (id) diary.made.push({ id, position, stamp: atMs - epochMs, atMs })
    if (id) Promise.resolve(things.set(id, atMs - epochMs)).catch(() => diary.failed++)
    setTimeout(editOne, EDIT_MS * (0.5 + random()))
  }

  return {
    async edit() {
      things.listen((id, stamp) => diary.seen.push({ id, stamp, atMs: Date.now() }))
      // Where further walkers would begin.
      const placeOf = (at: number): Vector3 =>
        walkOf({ ...settings, seed: -1000 * seed - index, index: at })(0).position
      await Promise.all(Array.from({ length: OBJECTS_EACH }, (_, at) => things.spawn(placeOf(at))))
      editOne()
    },
    diary: () => diary
  }
}

export type Delays = Record<'arrivals' | 'failed' | 'shown' | 'medianMs' | 'slowMs', number>

/** Of each edit in that time, to each other user who had its object within the radius. A later edit may stand in for it. */
export function delaysOf(
  users: Array<Diary & { motionAt: (atMs: number) => Motion }>,
  fromMs: number,
  toMs: number
): Delays {
  const edits = users.flatMap(author => author.made.map(edit => ({ ...edit, author })))
  const watched = edits.filter(({ atMs }) => atMs >= fromMs && atMs < toMs - LATE_MS).sort((a, b) => a.atMs - b.atMs)
  const delays = watched.flatMap(({ id, position, stamp, atMs, author }) =>
    users
      .filter(user => user !== author && distance(user.motionAt(atMs).position, position) < AOI)
      .map(({ seen }) => (seen.find(one => one.id === id && one.stamp >= stamp)?.atMs ?? Infinity) - atMs)
  )
  const shown = delays.filter(ms => ms <= LATE_MS).length / delays.length
  const failed = users.reduce((sum, user) => sum + user.failed, 0)
  return { arrivals: delays.length, failed, shown, medianMs: quantile(delays, 0.5), slowMs: quantile(delays, 0.99) }
}
