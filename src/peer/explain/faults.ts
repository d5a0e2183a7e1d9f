// Tells the application, or else the console, of behaviours that throw and of objects that nobody can run.
import { KeyedBuckets } from '../../../overlay/index.js'
import { shown } from '../../api/checks.js'
import type { WorldObject } from '../../api/types.js'
import { BoundedMap } from '../../model/bounded-map.js'
import type { ObjectView } from '../../model/world.js'
import type { Driver } from '../driver/driver.js'
import type { Events } from '../events/listeners.js'
import { objectNamed, unrunBecause } from './sentences.js'

/** For each type. A broken behaviour throws ten times a second, for each of its objects. */
const LOG_RATE = { burst: 5, perSecond: 0.1 }
const REVIEW_MS = 2000
/** By then every peer near has had its turn to take the object. */
const UNRUN_MS = 10_000
/** A warning comes again only after this long without its cause, and a throw is remembered as long. */
const QUIET_MS = 60_000
const MAX_REMEMBERED = 256

interface Thrown {
  behaviour: string
  message: string
  at: number
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : typeof error === 'string' ? error : shown(error)
}

export class Faults {
  private readonly logLines = new KeyedBuckets<string>(LOG_RATE)
  private readonly thrown = new BoundedMap<string, Thrown>(MAX_REMEMBERED)
  /** By problem and type, when it was last seen to last. */
  private readonly warned = new BoundedMap<string, number>(MAX_REMEMBERED)
  private unrunSince = new Map<string, number>()
  private reviewAt = 0

  constructor(
    private readonly driver: Pick<Driver, 'world' | 'runtime'>,
    private readonly events: Events,
    private readonly handleOf: (view: ObjectView) => WorldObject
  ) {}

  threw(view: ObjectView, behaviour: string, error: unknown): void {
    const at = this.driver.runtime.now()
    const headline = `The behaviour ${shown(behaviour)} of the object ${objectNamed(view)} threw:`
    const message = `${headline} ${messageOf(error)}`
    this.thrown.set(view.id, { behaviour, message, at })
    if (this.events.isHeard('error'))
      this.events.emit('error', { object: this.handleOf(view), behaviour, error, message })
    else if (this.logLines.take(at, behaviour)) console.error(headline, error)
  }

  lastThrown(id: string): Thrown | undefined {
    const last = this.thrown.get(id)
    return last && this.driver.runtime.now() - last.at < QUIET_MS ? last : undefined
  }

  review(): void {
    const now = this.driver.runtime.now()
    if (now < this.reviewAt) return
    this.reviewAt = now + REVIEW_MS
    const unrun = this.driver.world.diagnosis.unrun(now)
    this.unrunSince = new Map(unrun.map(({ view: { id } }) => [id, this.unrunSince.get(id) ?? now]))
    for (const { view, problem, behaviour } of unrun) {
      if (now - this.unrunSince.get(view.id)! < UNRUN_MS) continue
      const key = `${problem} ${behaviour}`
      // Strangers can name any number of types, and one that was forgotten would be news again.
      this.warned.evictWhile(at => now - at > QUIET_MS)
      const isNews = !this.warned.has(key)
      if (isNews && this.warned.size === MAX_REMEMBERED) continue
      this.warned.set(key, now)
      if (!isNews) continue
      const message = `The object ${objectNamed(view)} ${unrunBecause({ problem, behaviour })}.`
      if (this.events.isHeard('warning'))
        this.events.emit('warning', { object: this.handleOf(view), problem, behaviour, message })
      else console.warn(message)
    }
  }
}
