import type { Avatar, Peer } from '../src/browser.js'
import { restingBoard } from './board.js'
import { listenToControls } from './controls.js'
import { startHandling } from './objects/handling.js'
import { floorUnder, isInBox } from './objects/rays.js'
import { survey } from './objects/survey.js'
import { chestOf } from './objects/uses.js'
import { showChat } from './panels/chat.js'
import { showCompany } from './panels/company.js'
import { passDoor } from './panels/door.js'
import { element } from './panels/element.js'
import { offerIdentity } from './panels/identity.js'
import { offerInvite } from './panels/invite.js'
import { createLabels } from './panels/labels.js'
import { drawMinimap } from './panels/minimap.js'
import { showName, visitorName } from './panels/name.js'
import { startRide } from './ride.js'
import { sightOf } from './scene/haze.js'
import { openScreen } from './scene/screen.js'
import { createStage } from './scene/stage.js'
import { startSpeaker } from './sound/speaker.js'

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
  const sight = sightOf(peer.world.aoi)
  const around = {
    board: restingBoard(peer.avatar.position, 0),
    survey: survey(peer.look().objects, peer.avatar.position, sight)
  }
  const boardNow = startRide(peer, controls, feet => floorUnder(feet, around.survey.obstacles), visit.signal)
  const labels = createLabels(element('labels', HTMLElement))

  element('hud', HTMLElement).hidden = false
  showName(peer)
  offerInvite(peer)
  offerIdentity()
  showChat(peer, (id, text) => labels.speak(id, text))

  const screen = openScreen(canvas)
  element('no-webgl', HTMLElement).hidden = screen !== undefined
  const stage = screen && createStage(screen, peer.world)
  const handle = startHandling(peer, canvas, around, stage?.rayThrough)
  startSpeaker(peer, around)

  let seen: Avatar[] = []
  const frame = (seconds: number): void => {
    around.board = boardNow()
    const self = peer.avatar
    const { peers, objects } = peer.look({ smooth: true })
    around.survey = survey(objects, self.position, sight)
    const lit = handle(seconds)
    const chase = { heading: around.board.heading, ...controls.camera }
    if (stage) labels.place(stage.draw({ self, others: peers, survey: around.survey, lit, chase }, seconds))
    seen = peers
  }
  screen?.animate(frame, visit.signal)
  const panels = setInterval(() => {
    if (document.hidden) return
    if (!screen) frame(PANEL_REFRESH_MS / 1000)
    const isIndoors = around.survey.rooms.some(room => isInBox(chestOf(around.board), room))
    showCompany(peer.stats(), isIndoors)
    drawMinimap(element('minimap', HTMLCanvasElement), peer, around.board, seen)
  }, PANEL_REFRESH_MS)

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
