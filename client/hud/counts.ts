import { element, setText } from '../ui/element.js'

function notice(links: number, isIndoors: boolean): string {
  if (links > 0 && isIndoors) return 'You are alone in this room. Those outside cannot see you, nor you them.'
  if (links > 0) return 'You are alone here. Others are farther off, or you can copy an invite for a friend.'
  return 'You are alone, with no link to anyone. If the others are still there, you need a new invite to rejoin them.'
}

/** Says how many are in view and linked, and explains an empty view. */
export function showCounts(seen: number, links: number, isIndoors: boolean): void {
  setText(element('counts'), `${seen} in view · ${links} ${links === 1 ? 'link' : 'links'}`)
  const line = element('company')
  setText(line, seen > 0 ? '' : notice(links, isIndoors))
  line.hidden = seen > 0
}
