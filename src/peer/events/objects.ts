// Turns successive views into `add`, `change` and `remove`.
import type { WorldObject } from '../../api/types.js'
import type { ObjectView } from '../../model/world.js'
import { PULSE_MS } from '../driver/driver.js'
import type { Events } from './listeners.js'

export function changedProps(before: ObjectView['props'], after: ObjectView['props']): string[] {
  if (before === after) return []
  const text = (props: ObjectView['props'], name: string): string | undefined =>
    Object.hasOwn(props, name) ? JSON.stringify(props[name]) : undefined
  return Object.keys({ ...before, ...after }).filter(
    name => before[name] !== after[name] && text(before, name) !== text(after, name)
  )
}

interface Reported {
  view: ObjectView
  object: WorldObject
  round: number
  changedAt: number
  /** Its last change was reported between two comparisons. */
  wasHurried?: boolean
}

export class ObjectWatcher {
  private readonly reported = new Map<string, Reported>()
  private round = 0

  constructor(
    private readonly events: Events,
    private readonly handleOf: (view: ObjectView) => WorldObject
  ) {}

  /** Reports an object ahead of the next comparison, if it is new. */
  introduce(view: ObjectView): void {
    if (this.reported.has(view.id)) return
    const object = this.handleOf(view)
    this.reported.set(view.id, { view, object, round: this.round, changedAt: -Infinity })
    this.events.emit('add', object)
  }

  /** `views` has parents first. Removals are reported first, children before their parents. */
  compare(views: readonly ObjectView[], now: number): void {
    const { reported, events } = this
    const round = ++this.round
    let gone = reported.size
    const news = views.filter(view => {
      const last = reported.get(view.id)
      if (!last) return true
      last.round = round
      gone--
      return last.view !== view
    })
    const missing = gone === 0 ? [] : [...reported.values()].filter(last => last.round !== round)
    for (const { view, object } of missing.reverse()) {
      reported.delete(view.id)
      events.emit('remove', object)
    }
    for (const view of news) {
      const last = reported.get(view.id)
      if (!last) this.introduce(view)
      else if (!last.wasHurried || now - last.changedAt >= PULSE_MS) this.change(last, view, now, false)
    }
  }

  /** Reports a change ahead of the next comparison, unless the object has had one lately. */
  hurry(view: ObjectView, now: number): void {
    const last = this.reported.get(view.id)
    if (last && now - last.changedAt >= PULSE_MS) this.change(last, view, now, true)
  }

  forget(): void {
    this.reported.clear()
  }

  private change(last: Reported, view: ObjectView, changedAt: number, wasHurried: boolean): void {
    if (last.view === view) return
    const props = changedProps(last.view.props, view.props)
    Object.assign(last, { view, changedAt, wasHurried })
    this.events.emit('change', { object: this.handleOf(view), props })
  }
}
