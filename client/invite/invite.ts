// Bringing others in: the dialog with the world's link, which leads on to codes and to the founder's relays.
import type { Peer } from '../../src/browser.js'
import { dialogOf } from '../ui/dialog.js'
import { element, onPress, setText } from '../ui/element.js'
import { messageOf } from '../ui/refusals.js'
import { setUpCodes } from './codes.js'
import { handoutOf } from './handout.js'
import { rememberWorld } from './last-world.js'
import { setUpRelays } from './relays.js'
import { isAnswer, isCode, linkTo, tokenIn } from './tokens.js'

const NO_RELAY = 'Nobody here can be reached from outside, and this world has no relay to meet at.'

/** Returns a function that deals with a new fragment in the address bar, and is false if that needs a reload. */
export function setUpInvite(peer: Peer, isSite: boolean): (event: HashChangeEvent) => boolean {
  const [dialog, problem, codes] = [dialogOf('invite'), element('invite-problem'), setUpCodes(peer)]
  const hand = handoutOf({ field: 'link', copy: 'copy', qr: 'code' })
  // A streamed page's own address leads nowhere, so it is told the stream's.
  const page = new URL(document.documentElement.dataset.address ?? location.href)
  let tests = 0

  const showProblem = (text: string): void => {
    setText(problem, text && `A link cannot bring anyone to you just now. ${text} A code needs no relay.`)
    // A site's link still opens its world.
    element('invite-link').hidden = text !== '' && !isSite
    element('codes-open').classList.toggle('main', text !== '')
  }
  const refresh = (): void => {
    const test = ++tests
    const hasRelays = peer.network.rendezvous.length > 0
    hand(linkTo(isSite ? '' : peer.invite, page))
    showProblem('')
    peer.testInvite().then(
      // Then a Node peer is near, of which the site's own link knows nothing.
      () => isSite && !hasRelays && hand(linkTo(peer.invite, page)),
      (error: unknown) => test === tests && showProblem(hasRelays ? messageOf(error) : NO_RELAY)
    )
  }

  element('invite-local').hidden = !/^(localhost|127\..*|\[::1\])$/.test(page.hostname)
  onPress(element('invite-open'), () => {
    refresh()
    dialog.showModal()
  })
  onPress(element('codes-open'), () => {
    dialog.close()
    codes.offer()
  })
  setUpRelays(peer, () => {
    rememberWorld(peer, peer.invite, location.hash === '')
    if (dialog.open) refresh()
  })

  return ({ oldURL, newURL }) => {
    const token = tokenIn(newURL)
    if (!isCode(token) && !isAnswer(token)) return false
    history.replaceState(null, '', oldURL)
    dialog.close()
    codes.take(token)
    return true
  }
}
