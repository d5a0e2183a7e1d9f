// What every page loads of walls. The rest comes when a wall is used.
import { element, onPress } from '../ui/element.js'
import { attempt } from '../ui/log.js'
import { readSetting } from '../ui/settings.js'
import type { LeaderParts } from './leader.js'

/** Half a link counts too, so that it gets an error, and does not bring an avatar in. */
export const isScreen = ({ search, hash }: Pick<Location, 'search' | 'hash'>): boolean =>
  /[?&](wall|cave|corners)=/.test(search) || hash.startsWith('#leader=')

export function setUpWall(parts: LeaderParts, visit: AbortSignal): void {
  let panel: Promise<() => void> | undefined
  const load = (): Promise<() => void> =>
    (panel ??= import('./panel.js').then(({ setUpPanel }) => setUpPanel(parts, visit)))
  element('wall-open').hidden = false
  onPress(element('wall-open'), () => attempt('The dialog did not load', async () => (await load())()))
  if (readSetting(`wall.${parts.peer.world.id}`)) attempt('Your screens cannot follow', load)
}
