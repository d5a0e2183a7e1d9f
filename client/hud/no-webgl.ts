// The notice for a browser that cannot draw the world, with a link to each `vorld stream` that answers from nearby.
import { Messenger } from '../../kit/voice/messenger.js'
import type { Peer } from '../../src/browser.js'
import { element, make } from '../ui/element.js'

const ASK_EVERY_MS = 10_000
const MAX_LINKS = 3
const MAX_URL_LENGTH = 256
const QUESTION = JSON.stringify({ page: 1, kind: 'stream-wanted' })

export function showNoWebGl(peer: Peer, signal: AbortSignal): void {
  const notice = element('no-webgl')
  const offered = new Set<string>()
  notice.hidden = false

  new Messenger(peer, { stream: ['url'] } as const).on('stream', ({ id }, { url: text }) => {
    if (offered.size >= MAX_LINKS || offered.has(id) || text.length > MAX_URL_LENGTH || !URL.canParse(text)) return
    const { protocol, origin, pathname, host } = new URL(text)
    if (!/^https?:$/.test(protocol)) return
    offered.add(id)
    // Any peer can answer, so the link shows its host, and says what following it gives away.
    const [fragment, warning] = peer.world.private ? [`#${peer.invite}`, ', which then gets your invite'] : ['', '']
    const link = make('a', { href: origin + pathname + fragment, rel: 'noreferrer' }, host)
    notice.append(' Someone here streams it as video at ', link, `${warning}.`)
  })

  const ask = (): void => {
    if (offered.size > 0 || signal.aborted) return
    setTimeout(ask, ASK_EVERY_MS)
    try {
      peer.send(QUESTION)
    } catch {
      // Its links are busy.
    }
  }
  ask()
}
