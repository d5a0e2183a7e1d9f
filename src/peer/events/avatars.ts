// Turns successive views into `enter`, `move`, `props` and `leave`.
import type { AvatarProps, AvatarState, PeerRecord } from '../../../overlay/index.js'
import type { Avatar, PeerEvents, Vector3 } from '../../api/types.js'
import { changedProps } from './objects.js'

/** A millimetre, or about a tenth of a degree. */
const LEAST_CHANGE = 0.001

export type Change = [name: 'enter' | 'move' | 'leave', avatar: Avatar] | [name: 'props', change: PeerEvents['props']]

export function avatarOf(
  { id, name, outfit }: Pick<PeerRecord, 'id' | 'name' | 'outfit'>,
  state: AvatarState & { props: AvatarProps }
): Avatar {
  const { position, velocity, orientation, animation, animationSeconds } = state
  return {
    id,
    name,
    outfit,
    props: state.props as Avatar['props'],
    position: [...position],
    velocity: [...velocity],
    orientation: orientation && [...orientation],
    animation,
    animationSeconds
  }
}

function differs(a: readonly number[] | null, b: readonly number[] | null): boolean {
  return a && b ? a.some((value, i) => Math.abs(value - b[i]) > LEAST_CHANGE) : a !== b
}

function hasChanged(a: Avatar, b: Avatar): boolean {
  if (a.name !== b.name || a.outfit !== b.outfit || a.animation !== b.animation) return true
  return differs(a.position, b.position) || differs(a.velocity, b.velocity) || differs(a.orientation, b.orientation)
}

/** An avatar enters at the radius and leaves when it drops out of the view, which reaches further: nobody flickers. */
export function watchAvatars(aoi: number): (centre: Vector3, view: Avatar[]) => Change[] {
  const reported = new Map<string, Avatar>()
  return ([x, , z], view) => {
    const present = new Set(view.map(({ id }) => id))
    const gone = [...reported.values()].filter(({ id }) => !present.has(id))
    const changes = gone.map((last): Change => ['leave', last])
    for (const { id } of gone) reported.delete(id)
    for (const avatar of view) {
      const last = reported.get(avatar.id)
      const props = last ? changedProps(last.props, avatar.props) : []
      if (last) last.props = avatar.props
      if (props.length > 0) changes.push(['props', { avatar, props }])
      if (last ? !hasChanged(last, avatar) : Math.hypot(avatar.position[0] - x, avatar.position[2] - z) > aoi) continue
      // A copy, since listeners may change what they are given.
      reported.set(avatar.id, avatarOf(avatar, avatar))
      changes.push([last ? 'move' : 'enter', avatar])
    }
    return changes
  }
}
