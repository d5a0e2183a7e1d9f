// Turns successive views into `add`, `change` and `remove`.
import type { WorldObject } from '../../api/types.js'
import type { ObjectView } from '../../world/types.js'
import type { Events } from './listeners.js'

export interface Changes {
  /** `views` has parents first. Removals are told first, children before their parents. */
  compare(views: readonly ObjectView[]): void
  /** Tells of an object ahead of the next comparison, if it is new. */
  introduce(view: ObjectView): void
  forget(): void
}

function changedProps(before: ObjectView['props'], after: ObjectView['props']): string[] {
  if (before === after) return []
  const text = (props: ObjectView['props'], name: string): string | undefined =>
    Object.hasOwn(props, name) ? JSON.stringify(props[name]) : undefined
  return Object.keys({ ...before, ...after }).filter(
    name => before[name] !== after[name] && text(before, name) !== text(after, name)
  )
}

export function watchChanges(emit: Events['emit'], handleOf: (view: ObjectView) => WorldObject): Changes {
  const reported = new Map<string, { view: ObjectView; object: WorldObject; round: number }>()
  let round = 0

  function introduce(view: ObjectView): void {
    if (reported.has(view.id)) return
    const object = handleOf(view)
    reported.set(view.id, { view, object, round })
    emit('add', object)
  }

  return {
    introduce,
    forget: () => reported.clear(),

    compare(views) {
      round++
      for (const { id } of views) {
        const last = reported.get(id)
        if (last) last.round = round
      }
      for (const { view, object } of [...reported.values()].filter(last => last.round !== round).reverse()) {
        reported.delete(view.id)
        emit('remove', object)
      }
      for (const view of views) {
        const last = reported.get(view.id)
        if (!last) introduce(view)
        else if (last.view !== view) {
          const props = changedProps(last.view.props, view.props)
          last.view = view
          emit('change', { object: handleOf(view), props })
        }
      }
    }
  }
}
