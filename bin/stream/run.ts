// `vorld stream`: an unseen peer, whose page is the thin one, and through which each viewer's Chromium joins.
import type { EnterOptions } from '../../src/index.js'
import { hostIn } from '../../src/net/node/addresses.js'
import { iceServerOf } from '../../src/net/node/ice-servers.js'
import { isLocal } from '../../src/net/node/reach.js'
import type { Entered } from '../../src/peer/enter.js'
import { nodePlatformServing } from '../../src/platform/node/platform.js'
import { isLoopback } from '../../src/platform/node/ports.js'
import { runPeer } from '../peer/run.js'
import { counted, warn } from '../terminal/printable.js'
import { stopOnSignals } from '../terminal/signals.js'
import { inviteFor } from './admission.js'
import { Chromium, findProgram, tryOut } from './chromium/launch.js'
import { PAGE_ORIGINS, startProxy } from './chromium/proxy.js'
import { fitted } from './input.js'
import { offerStream } from './offer.js'
import { lookUpFor, serversOf } from './reach.js'
import { Seats } from './seats.js'
import { serveStream, type Stream } from './server.js'
import { Viewer } from './viewer.js'

export interface StreamSettings {
  viewers: number
  idle: number
  /** The most pixels of a picture. */
  size: number
  sandbox: boolean
}

function pageUrl(address: string, invite: string, iceUrls: readonly string[]): URL {
  const url = new URL(isLocal(hostIn(new URL(address))) ? PAGE_ORIGINS.private : PAGE_ORIGINS.public)
  return Object.assign(url, { search: iceUrls.map(ice => `ice=${encodeURIComponent(ice)}`).join('&'), hash: invite })
}

export async function runStream(options: EnterOptions, settings: StreamSettings): Promise<void> {
  const { host = '127.0.0.1', iceServers: ownIce = [], publicUrl } = options
  const { viewers, idle: idleSeconds, size: maxPixels } = settings
  const program = findProgram(settings.sandbox)
  let [world, stream]: [Entered?, Stream?] = []
  let log = warn
  const seats = new Seats(viewers, text => log(text))

  const iceOf = ({ peer }: Entered): RTCIceServer[] => [...ownIce, ...peer.network.iceServers].map(iceServerOf)
  const proxy = await startProxy(
    async (target, port) => world && lookUpFor(await serversOf(world, ownIce), world.reach.isExposed, target, port)
  )
  // Behind a proxy the page is on loopback, while the video must still come from outside.
  const isEverywhere = /^[0.:]+$/.test(host) || (publicUrl !== undefined && isLoopback(host))
  const listensOn = (address: string): boolean => isEverywhere || address === host

  const open = (entered: Entered): Stream => ({
    seats,
    get address() {
      return entered.peer.url!.split('#')[0]
    },
    admit(application, tell) {
      const { address } = this
      const url = pageUrl(address, inviteFor(application.invite, entered.peer.invite), ownIce)
      const visit = { url, address, size: fitted(application, maxPixels), hasTouch: application.hasTouch }
      const terms = { ...visit, iceServers: iceOf(entered), listensOn, maxPixels, idleSeconds }
      return seats.take(() => new Viewer(new Chromium(program, proxy.port), terms, tell))
    }
  })

  try {
    const { signal } = stopOnSignals()
    await tryOut(program, proxy.port, signal)
    if (signal.aborted) return
    const platform = nodePlatformServing(base => serveStream(() => stream, base))
    await runPeer({ ...options, avatar: false }, { platform }, (entered, tell, leaving) => {
      const opened = open(entered)
      ;[world, stream, log] = [entered, opened, tell]
      offerStream(entered.peer, () => opened.address)
      leaving.addEventListener('abort', () => void seats.close())
      const condition = entered.peer.world.private ? ', who each need an invite after #' : ''
      tell(`Streaming to at most ${counted(viewers, 'viewer')}${condition}: ${opened.address}`)
    })
  } finally {
    await seats.close()
    proxy.close()
  }
}
