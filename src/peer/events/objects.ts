// Turns successive views into `add`, `change` and `remove`.
import type { WorldObject } from '../../api/types.js'
import type { ObjectView } from '../../model/world.js'
import type { Events } from './listeners.js'

export function changedProps(before: ObjectView['props'], after: ObjectView['props']): string[] {
  if (before === after) return []
  const text = (props: ObjectView['props'], name: string): string | undefined =>
    Object.hasOwn(props, name) ? JSON.stringify(props[name]) : undefined
  return Object.keys({ ...before, ...after }).filter(
    name => before[name] !== after[name] && text(before, name) !== text(after, name)
  )
}

export class ObjectWatcher {
  private readonly reported = new Map<string, { view: ObjectView; object: WorldObject; round: number }>()
  private round = 0

  constructor(
    private readonly events: Events,
    private readonly handleOf: (view: ObjectView) => WorldObject
  ) {}

  /** Reports an object ahead of the next comparison, if it is new. */
  introduce(view: ObjectView): void {
    if (this.reported.has(view.id)) return
    const object = this.handleOf(view)
    this.reported.set(view.id, { view, object, round: this.round })
    this.events.emit('add', object)
  }

  /** `views` has parents first. Removals are reported first, children before their parents. */
  compare(views: readonly ObjectView[]): void {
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
      else if (last.view !== view) {
        const props = changedProps(last.view.props, view.props)
        last.view = view
        events.emit('change', { object: this.handleOf(view), props })
      }
    }
  }

  forget(): void {
    this.reported.clear()
  }
}
