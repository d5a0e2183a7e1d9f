import type { Avatar, Peer } from '../src/browser.js'
import { restingBoard } from './avatar/board.js'
import { chestOf } from './avatar/body.js'
import { importChosen } from './build/import.js'
import { offerBuilding } from './build/panel.js'
import { showCompany } from './hud/counts.js'
import { offerHelp } from './hud/help.js'
import { offerInvite } from './hud/invite.js'
import { passDoor } from './hud/join.js'
import { drawMinimap } from './hud/minimap.js'
import { offerInspector } from './hud/network.js'
import { startHandling } from './interaction/interaction.js'
import { terrainOf } from './land/terrain.js'
import { offerMission } from './mission/mission.js'
import { floorUnder, isInBox } from './objects/rays.js'
import { createSurveyor } from './objects/surveyor.js'
import { Shuns } from './people/block-list.js'
import { showChat } from './people/chat.js'
import { listPeople } from './people/list.js'
import { openPost } from './people/messenger.js'
import { Names } from './people/names.js'
import { offerIdentity } from './profile/identity.js'
import { offerWardrobe, showName, visitor } from './profile/panel.js'
import { listenToControls } from './ride/controls.js'
import { offerGestures } from './ride/gestures.js'
import { startRide } from './ride/ride.js'
import { offerGoing } from './ride/travel.js'
import { createLabels } from './scene/labels.js'
import { openScreen } from './scene/screen.js'
import { createStage } from './scene/stage.js'
import { startSpeaker } from './sound/speaker.js'
import { offerHome } from './trade/home.js'
import { showOffers } from './trade/incoming-offers.js'
import { showThings } from './trade/inventory.js'
import { element } from './ui/element.js'
import { offerSheets } from './ui/panels.js'
import { showPauses } from './ui/pauses.js'
import { startVoice } from './voice/voice.js'

declare global {
  interface Window {
    /** This page's peer, for the console and for scripts. */
    vorld: Peer
  }
}

const PANEL_REFRESH_MS = 125

const canvas = element('view', HTMLCanvasElement)
/** The STUN and TURN servers that the page's address names. */
const iceServers = new URLSearchParams(location.search).getAll('ice')

function inhabit(peer: Peer): void {
  const visit = new AbortController()
  const [controls, terrain, shuns] = [listenToControls(canvas), terrainOf(peer), new Shuns()]
  const [survey, post] = [createSurveyor(peer, terrain.sight, terrain.housesAround), openPost(peer, shuns)]
  const around = {
    board: restingBoard(peer.avatar.position, 0),
    survey: survey(peer.avatar.position)
  }
  const floorOf = (feet: Avatar['position']): number =>
    floorUnder(feet, around.survey.obstacles, terrain.heightAt(feet[0], feet[2]))
  const ride = startRide(peer, controls, terrain, floorOf, visit.signal)
  const voice = startVoice({ peer, post, shuns, around, iceServers, isMuted: startSpeaker(peer, around) })
  const labels = createLabels(element('labels', HTMLElement), voice.isSpeaking)
  const onResume = showPauses(peer)

  const screen = openScreen(canvas)
  element('no-webgl', HTMLElement).hidden = screen !== undefined
  const stage = screen && createStage(screen, peer, terrain, voice.videoOf)
  const building = offerBuilding({
    peer,
    around,
    surface: canvas,
    stage,
    wear: offerWardrobe(peer, field => importChosen(peer, field))
  })
  const handle = startHandling(
    peer,
    canvas,
    around,
    building.select,
    stage && ((x, y) => stage.camera.rayThrough(x, y))
  )
  const names = new Names(peer)
  const [help, mission, showPeople] = [
    offerHelp(),
    offerMission(peer, onResume),
    listPeople(peer, shuns, names, place => ride.goTo(place), voice.isSpeaking)
  ]
  let scriptMs = 0

  element('hud', HTMLElement).hidden = false
  showName(peer)
  showChat(peer, shuns, (id, text) => labels.speak(id, text))
  showOffers(peer, post, showThings(peer, post, shuns, around, onResume))
  const covered = offerSheets()
  offerInvite(peer)
  offerIdentity()
  offerGestures(peer)
  offerGoing(peer, ride)
  const showGuests = offerHome(peer, ride, names, onResume)
  offerInspector(peer, () => ({ scriptMs, drawCalls: screen?.drawCalls ?? 0, voices: voice.counts() }))

  let seen: Avatar[] = []
  const frame = (seconds: number): void => {
    const beganMs = performance.now()
    around.board = ride.advance()
    const self = peer.avatar
    const { peers } = peer.look({ smooth: true, objects: false })
    seen = shuns.blocked.size > 0 ? peers.filter(({ id }) => !shuns.isBlocked(id)) : peers
    around.survey = survey(self.position)
    const [selected, handled, gates] = [building.follow(), handle(seconds), mission.step(self.position)]
    const chase = { heading: around.board.heading, ...controls.camera }
    const lit = selected.length > 0 || !handled ? selected : [handled]
    if (stage)
      labels.place(
        stage.draw({ self, others: seen, survey: around.survey, lit, chase, gates, covered: covered() }, seconds)
      )
    scriptMs += (performance.now() - beganMs - scriptMs) / 20
  }
  screen?.animate(frame, visit.signal)
  const panels = setInterval(() => {
    if (document.hidden) return
    if (!screen) frame(PANEL_REFRESH_MS / 1000)
    const isIndoors = around.survey.rooms.some(room => isInBox(chestOf(around.board), room))
    const cells = peer.map()
    showCompany({ seen: seen.length, links: cells.cells.slice(1).filter(({ linked }) => linked).length }, isIndoors)
    const gate = mission.showProgress(around.board.heading)
    drawMinimap(element('minimap', HTMLCanvasElement), cells, peer.world.aoi, around.board, seen, gate)
    showPeople()
    building.showSelected()
    showGuests()
    if (Math.hypot(around.board.velocity[0], around.board.velocity[2]) > 2) help.hasRidden()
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
void passDoor({ ...visitor(), iceServers }).then(inhabit)
