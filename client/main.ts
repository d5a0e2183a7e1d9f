import './no-eval.js'
import type { Avatar, Peer } from '../src/browser.js'
import { restingBoard } from './avatar/board.js'
import { chestOf } from './avatar/body.js'
import { importChosen } from './build/import.js'
import { setUpBuildPanel } from './build/panel.js'
import { openDoor, showExpulsion, type Entry } from './door/door.js'
import { showCounts } from './hud/counts.js'
import { setUpHelp } from './hud/help.js'
import { iceServersIn } from './hud/ice-link.js'
import { drawMinimap } from './hud/minimap.js'
import { setUpInspector } from './hud/network.js'
import { showNoWebGl } from './hud/no-webgl.js'
import { startInteraction } from './interaction/interaction.js'
import { setUpInvite } from './invite/invite.js'
import { surveyLand } from './land/survey.js'
import { terrainOf } from './land/terrain.js'
import { setUpMission } from './mission/mission.js'
import { floorUnder, isInBox } from './objects/rays.js'
import { prepareOffline } from './offline/offline.js'
import { BlockList } from './people/block-list.js'
import { showChat } from './people/chat.js'
import { listPeople } from './people/list.js'
import { Messenger } from './people/messenger.js'
import { Names } from './people/names.js'
import { setUpIdentity } from './profile/identity.js'
import { setUpWardrobe, showName, visitor } from './profile/panel.js'
import { protectKeyOfOwner } from './profile/persistence.js'
import { listenToControls } from './ride/controls.js'
import { setUpGestures } from './ride/gestures.js'
import { startRide } from './ride/ride.js'
import { setUpTravel } from './ride/travel.js'
import { Faces } from './scene/faces.js'
import { Labels } from './scene/labels.js'
import { Screen } from './scene/screen.js'
import { createStage } from './scene/stage.js'
import { startSpeaker } from './sound/speaker.js'
import { setUpHome } from './trade/home.js'
import { setUpIncomingOffers } from './trade/incoming-offers.js'
import { setUpInventory } from './trade/inventory.js'
import { element } from './ui/element.js'
import { setUpPanels } from './ui/panels.js'
import { showPauses } from './ui/pauses.js'
import { setUpVoice } from './voice/controls.js'
import { isScreen, setUpWall } from './wall/wall.js'

declare global {
  interface Window {
    /** This page's peer, for the console and for scripts. */
    vorld: Peer
  }
}

const PANEL_REFRESH_MS = 125

const canvas = element('view', HTMLCanvasElement)
const iceServers = iceServersIn(location.search)
const storePage = prepareOffline()
let takesFragment: ((event: HashChangeEvent) => boolean) | undefined

function onEntered(peer: Peer): void {
  window.vorld = peer
  storePage()
}

function start({ peer, isSite }: Entry): void {
  const visit = new AbortController()
  const [controls, terrain, blockList] = [listenToControls(canvas), terrainOf(peer), new BlockList()]
  const [survey, messenger] = [surveyLand(peer, terrain), new Messenger(peer, blockList)]
  const around = { board: restingBoard(peer.avatar.position, 0), survey: survey(peer.avatar.position) }
  const floorOf = (feet: Avatar['position']): number =>
    floorUnder(feet, around.survey.obstacles, terrain.heightAt(feet[0], feet[2]))
  const ride = startRide(peer, { controls, terrain, floorUnder: floorOf }, visit.signal)
  const voice = setUpVoice(peer, blockList, iceServers)
  startSpeaker(peer, around, isMuted => (voice.volume = isMuted ? 0 : 1))
  const labels = new Labels(element('labels'), voice.isSpeaking)
  const onResume = showPauses(peer)

  const screen = Screen.open(canvas)
  if (!screen) showNoWebGl(peer, visit.signal)
  const stage = screen && createStage(screen, terrain, peer, new Faces(voice.videoOf))
  const wear = setUpWardrobe(peer, field => importChosen(peer, field))
  const buildPanel = setUpBuildPanel({ peer, around, surface: canvas, stage, wear })
  const rayThrough = stage?.camera.rayThrough.bind(stage.camera)
  const interact = startInteraction({ peer, surface: canvas, around, select: buildPanel.select, rayThrough })
  const names = new Names(peer)
  const [onRidden, mission] = [setUpHelp(), setUpMission(peer, onResume)]
  const showPeople = listPeople(peer, { blockList, names, goTo: ride.goTo, isSpeaking: voice.isSpeaking })
  let scriptMs = 0

  element('hud').hidden = false
  showName(peer)
  showChat(peer, blockList, (id, text) => labels.speak(id, text))
  setUpIncomingOffers(peer, messenger, setUpInventory(peer, messenger, blockList, around, onResume))
  const covered = setUpPanels()
  takesFragment = setUpInvite(peer, isSite)
  setUpIdentity(peer)
  protectKeyOfOwner(peer)
  setUpGestures(peer)
  setUpTravel(peer, ride.goTo)
  const showGuests = setUpHome(peer, ride.goTo, names, onResume)
  setUpInspector(peer, () => ({
    scriptMs,
    drawCalls: screen?.drawCalls ?? 0,
    voices: { sent: voice.listeners.length, heard: voice.speakers.length }
  }))

  let seen: Avatar[] = []
  const frame = (seconds: number): void => {
    const beganMs = performance.now()
    around.board = ride.advance()
    const self = peer.avatar
    const { peers } = peer.look({ smooth: true, objects: false })
    seen = blockList.blocked.size > 0 ? peers.filter(({ id }) => !blockList.isBlocked(id)) : peers
    around.survey = survey(self.position)
    const [selected, handled, gates] = [buildPanel.follow(), interact(seconds), mission.step(self.position)]
    const chase = { heading: around.board.heading, ...controls.camera }
    const lit = selected.length > 0 || !handled ? selected : [handled]
    const picture = { self, others: seen, survey: around.survey, lit, chase, gates, covered: covered() }
    if (stage) labels.place(stage.draw(picture, seconds))
    scriptMs += (performance.now() - beganMs - scriptMs) / 20
  }
  screen?.animate(frame, visit.signal)
  if (stage) setUpWall({ peer, stage, iceServers, saidBy: id => labels.saidBy(id), step: frame }, visit.signal)
  const panels = setInterval(() => {
    if (document.hidden) return
    if (!screen) frame(PANEL_REFRESH_MS / 1000)
    const isIndoors = around.survey.rooms.some(room => isInBox(chestOf(around.board), room))
    const cells = peer.map()
    const links = cells.cells.slice(1).filter(({ linked }) => linked).length
    showCounts(seen.length, links, isIndoors, peer.network.rendezvous.length > 0)
    const gate = mission.showProgress(around.board.heading)
    drawMinimap(cells, peer.world.aoi, around.board, seen, gate)
    showPeople()
    buildPanel.showSelected()
    showGuests()
    if (Math.hypot(around.board.velocity[0], around.board.velocity[2]) > 2) onRidden()
  }, PANEL_REFRESH_MS)

  visit.signal.addEventListener('abort', () => clearInterval(panels))
  addEventListener('pagehide', () => {
    visit.abort()
    // Without a goodbye, others would see this avatar until they gave up on its heartbeat.
    void peer.leave()
  })
  peer.on('expelled', expulsion => {
    visit.abort()
    showExpulsion(expulsion)
  })
  onEntered(peer)
}

// Another invite in the address bar, and a return from the back-forward cache, each need a new peer.
addEventListener('hashchange', event => takesFragment?.(event) || location.reload())
addEventListener('pageshow', event => event.persisted && location.reload())

// Not awaited at the top level: chunks that the library loads on demand import this one, and would wait for it.
if (isScreen(location))
  void import('./wall/screen-page.js').then(({ openScreen }) => openScreen(canvas, iceServers, onEntered))
else void openDoor({ ...visitor(), iceServers }).then(start)
