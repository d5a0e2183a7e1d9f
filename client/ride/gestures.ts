import type { Peer } from '../../src/browser.js'
import { animationAfter, GESTURES } from '../avatar/gestures.js'
import { element, makeButton } from '../ui/element.js'
import { onKey } from '../ui/keys.js'

export function setUpGestures(peer: Pick<Peer, 'avatar' | 'move'>): void {
  for (const [index, { name }] of GESTURES.entries()) {
    const begin = (): void => {
      const { position, velocity, animation } = peer.avatar
      peer.move({ position, velocity, animation: animationAfter(animation, index + 1) })
    }
    onKey(`Digit${index + 1}`, begin)
    element('gestures').append(makeButton(name, begin, { title: `Key ${index + 1}` }))
  }
}
