import { element, setText } from '../ui/element.js'

function notice(links: number, isIndoors: boolean, hasRelays: boolean): string {
  if (links > 0 && isIndoors) return 'You are alone in this room. Those outside cannot see you, nor you them.'
  if (links > 0) return 'You are alone here. Others are farther off, or you can copy an invite for a friend.'
  if (hasRelays) return 'You are alone for now. Invite a friend, or build: what you make is shared when you meet.'
  return 'You are alone, with no link to anyone. Invite a friend, or ask someone in this world for an invite or a code.'
}

/** Says how many are in view and linked, and explains an empty view. */
export function showCounts(seen: number, links: number, isIndoors: boolean, hasRelays: boolean): void {
  setText(element('counts'), `${seen} in view · ${links} ${links === 1 ? 'link' : 'links'}`)
  const line = element('company')
  setText(line, seen > 0 ? '' : notice(links, isIndoors, hasRelays))
  line.hidden = seen > 0
}
