// The way back to a world: in the address bar for a reload, and in a setting for the next visit.
import type { Peer } from '../../src/browser.js'
import { readSetting, storeSetting } from '../ui/settings.js'
import { linkTo } from './tokens.js'

/** `isHostsOwn` if the page's plain address leads to this world. */
export function rememberWorld({ world }: Pick<Peer, 'world'>, invite: string, isHostsOwn: boolean): void {
  history.replaceState(null, '', linkTo(isHostsOwn ? '' : invite))
  storeSetting('last-world', `${invite} ${world.scene}`)
}

export function lastWorld(): { invite: string; scene: string } | undefined {
  const [, invite, scene] = /^(\S+) (.*)/.exec(readSetting('last-world') ?? '') ?? []
  return invite ? { invite, scene } : undefined
}
