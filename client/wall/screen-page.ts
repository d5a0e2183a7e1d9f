// The page as one screen of a wall. Its peer has no avatar and keeps nothing, so any number may share a browser.
import { Signs } from '../../kit/three/signs.js'
import { enterWorld, VorldError, type Peer, type Vector3, type VorldErrorCode } from '../../src/browser.js'
import { FOLDER, siteOfHost } from '../door/host.js'
import { terrainOf } from '../land/terrain.js'
import { Faces } from '../scene/faces.js'
import { Screen } from '../scene/screen.js'
import { createStage } from '../scene/stage.js'
import { element, setText } from '../ui/element.js'
import { messageOf } from '../ui/refusals.js'
import { Call, type Ending } from './call.js'
import { entryPoint, startEscort } from './escort.js'
import { labelsOf } from './labels.js'
import { layoutIn, MAX_SCREENS, type Layout } from './layout.js'
import { ticketIn, type Ticket } from './link.js'
import { OffAxisCamera } from './off-axis-camera.js'
import { findLeader } from './whereabouts.js'

const RETRY_MS = { world: 5000, leader: 1000, refused: 10_000 }
/** Riders are steered by dividing by a frame's time, which is nil while a frame is held. */
const MIN_FRAME_SECONDS = 1e-6
const FINAL: VorldErrorCode[] = ['bad-invite', 'bad-option', 'banned', 'version']

const WAITING = 'Waiting for the page that leads…'
const REASONS: Record<Ending | 'withdrawn' | 'unreachable', string> = {
  silent: 'It does not answer. This screen goes on when it is back.',
  unconnected: 'It answers, but WebRTC does not connect. Between networks, that needs STUN or TURN.',
  full: `It has ${MAX_SCREENS} screens already, which is the limit.`,
  version: 'It runs another version of Vorld. Reload both.',
  withdrawn: 'It has stopped this wall, or made new links.',
  unreachable: 'Nobody in its world can be reached.'
}

const sleep = (ms: number): Promise<void> => new Promise(resolve => setTimeout(resolve, ms))

/** With no text, the notice goes. */
function say(text: string, detail = ''): void {
  const notice = element('screen-notice')
  if (notice.hidden !== (text === '')) notice.hidden = text === ''
  setText(element('screen-text'), text)
  setText(element('screen-detail'), detail)
}

async function enter({ invite }: Ticket, iceServers: string[]): Promise<Peer> {
  for (say('Entering the world…'); ; await sleep(RETRY_MS.world)) {
    try {
      const site = (await siteOfHost()).isSite ? FOLDER : undefined
      return await enterWorld({ invite, site, iceServers, at: entryPoint(), name: 'Screen', avatar: false, shed: true })
    } catch (error) {
      if (!(error instanceof VorldError) || FINAL.includes(error.code)) throw error
      say('Waiting for the world…', error.message)
    }
  }
}

/** Returns a function that draws a frame of that call, and gives the leader's place if there was one. */
function createPainter(screen: Screen, peer: Peer, layout: Layout): (call?: Call) => Vector3 | undefined {
  const terrain = terrainOf(peer)
  const stage = createStage(screen, terrain, peer, new Faces(() => undefined))
  const [camera, labels] = [new OffAxisCamera(layout, screen), new Signs(terrain.sight)]
  stage.scene.add(labels)
  let clock = Infinity
  return call => {
    const shot = call?.shot(layout.delayMs)
    if (!shot) return undefined
    shot.survey.walls.push(...terrain.housesAround(shot.origin[0], shot.origin[2]))
    camera.place(shot.camera)
    labels.show(labelsOf(shot), shot.origin, camera)
    stage.show(shot, camera, Math.max(MIN_FRAME_SECONDS, shot.clock - clock))
    clock = shot.clock
    return shot.origin
  }
}

async function follow(screen: Screen, peer: Peer, layout: Layout, ticket: Ticket, iceServers: string[]): Promise<void> {
  const visit = new AbortController()
  const [paint, goTo] = [createPainter(screen, peer, layout), startEscort(peer, visit.signal)]
  let call: Call | undefined
  screen.animate(() => {
    const place = paint(call)
    if (!place) return
    goTo(place)
    if (call!.isSilent) say(WAITING, REASONS.silent)
    else say('')
  }, visit.signal)
  addEventListener('pagehide', () => {
    visit.abort()
    void peer.leave()
  })
  // A screen is a new person at each load, so its invite decides whether it may come back.
  peer.on('expelled', ({ message }) => {
    visit.abort()
    say('This screen has been put out of its world.', message)
  })

  const attempt = async (): Promise<keyof typeof REASONS> => {
    const leader = await findLeader(peer, ticket)
    if (!leader) return 'withdrawn'
    const isInView = (): boolean => peer.look({ objects: false }).peers.some(({ id }) => id === leader.id)
    if (!isInView()) goTo(leader.position)
    for (let waitedMs = 0; !isInView(); waitedMs += 100) {
      if (waitedMs > 2 * RETRY_MS.leader) return 'silent'
      await sleep(100)
    }
    call = new Call(peer, { id: leader.id, key: ticket.key }, [...iceServers, ...peer.network.iceServers])
    return call.ending.finally(() => (call = undefined))
  }
  for (say(WAITING); ;) {
    const reason = await attempt().catch(() => 'unreachable' as const)
    if (visit.signal.aborted) return
    say(WAITING, REASONS[reason])
    await sleep(reason === 'full' || reason === 'version' ? RETRY_MS.refused : RETRY_MS.leader)
  }
}

/** `onEntered` is called once it is in its world. */
export async function openScreen(
  canvas: HTMLCanvasElement,
  iceServers: string[],
  onEntered: (peer: Peer) => void
): Promise<void> {
  element('door').hidden = true
  document.body.classList.add('screen')
  let failure = "This screen's link is not valid."
  try {
    const [layout, ticket] = [layoutIn(location.search), ticketIn(location.hash)]
    failure = 'This screen cannot start.'
    const screen = Screen.open(canvas)
    if (!screen) throw new Error('WebGL is missing or switched off.')
    // It gets no input, so its machine would soon blank it. Plain HTTP has no such lock.
    const stayAwake = (): void => void navigator.wakeLock?.request().catch(() => {})
    document.addEventListener('visibilitychange', stayAwake)
    stayAwake()
    canvas.addEventListener('dblclick', () => void document.documentElement.requestFullscreen?.().catch(() => {}))
    const peer = await enter(ticket, iceServers)
    onEntered(peer)
    await follow(screen, peer, layout, ticket, iceServers)
  } catch (error) {
    say(failure, messageOf(error))
  }
}
