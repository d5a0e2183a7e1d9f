import type { Stats } from '../../src/browser.js'
import { element, setText } from '../ui/element.js'

type Counts = Pick<Stats, 'seen' | 'links'>

function notice({ seen, links }: Counts, isIndoors: boolean): string {
  if (seen > 0) return ''
  if (links > 0 && isIndoors) return 'You are alone in this room. Those outside cannot see you, nor you them.'
  if (links > 0) return 'You are alone here. Others are farther off, or you can copy an invite for a friend.'
  return 'You are alone, with no link to anyone. If the others are still there, you need a new invite to rejoin them.'
}

/** Says how many are in view and linked, and explains an empty view. */
export function showCompany(stats: Counts, isIndoors: boolean): void {
  const { seen, links } = stats
  setText(element('counts', HTMLElement), `${seen} in view · ${links} ${links === 1 ? 'link' : 'links'}`)
  const line = element('company', HTMLElement)
  setText(line, notice(stats, isIndoors))
  line.hidden = seen > 0
}
