import type { Peer } from '../src/browser.js'
import { listenToControls } from './controls.js'
import { showChat } from './panels/chat.js'
import { showCompany } from './panels/company.js'
import { passDoor } from './panels/door.js'
import { element } from './panels/element.js'
import { offerInvite } from './panels/invite.js'
import { createLabels } from './panels/labels.js'
import { drawMinimap } from './panels/minimap.js'
import { showName, visitorName } from './panels/name.js'
import { startRide } from './ride.js'
import { openScreen } from './scene/screen.js'
import { createStage } from './scene/stage.js'

declare global {
  interface Window {
    /** This page's peer, for the console and for scripts. */
    vorld: Peer
  }
}

const PANEL_REFRESH_MS = 125

function inhabit(peer: Peer): void {
  const visit = new AbortController()
  const canvas = element('view', HTMLCanvasElement)
  const controls = listenToControls(canvas)
  const boardNow = startRide(peer, controls, visit.signal)
  const labels = createLabels(element('labels', HTMLElement))

  element('hud', HTMLElement).hidden = false
  showName(peer)
  offerInvite(peer)
  showChat(peer, (id, text) => labels.speak(id, text))
  const panels = setInterval(() => {
    if (document.hidden) return
    showCompany(peer.stats())
    drawMinimap(element('minimap', HTMLCanvasElement), peer, boardNow())
  }, PANEL_REFRESH_MS)

  const screen = openScreen(canvas)
  element('no-webgl', HTMLElement).hidden = screen !== undefined
  if (screen) {
    const stage = createStage(screen, peer.world)
    screen.animate(seconds => {
      const { heading } = boardNow()
      const { peers } = peer.look({ smooth: true })
      labels.place(stage.draw(peer.avatar, peers, { heading, ...controls.camera }, seconds))
    }, visit.signal)
  }

  addEventListener('pagehide', () => {
    visit.abort()
    clearInterval(panels)
    // Without a goodbye, others would see this avatar until they gave up on its heartbeat.
    void peer.leave()
  })
  window.vorld = peer
}

// Another invite in the address bar, and a return from the back-forward cache, each need a new peer.
addEventListener('hashchange', () => location.reload())
addEventListener('pageshow', event => event.persisted && location.reload())

// Not awaited at the top level: chunks that the library loads on demand import this one, and would wait for it.
void passDoor(visitorName()).then(inhabit)
