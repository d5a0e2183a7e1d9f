// A browser cannot listen. It dials Node peers, and meets other browsers by WebRTC through a neighbour.
import { webRTC, webRTCDirect } from '@libp2p/webrtc'
import { webSockets } from '@libp2p/websockets'
import type { Platform } from '../platform.js'
import { openLocalStore, readLocalPerson, writeLocalPerson } from '../../storage/browser.js'
import { loadModelTools } from './load-model-tools.js'
import { withDialler } from '../../net/patches/websockets-dial.js'
import { fillInSubtle } from './subtle.js'
import { leadsToOrigin, pageDialler } from './websocket-dialler.js'

export const webPlatform: Platform = {
  openStore: openLocalStore,
  readPerson: readLocalPerson,
  writePerson: writeLocalPerson,
  loadModelTools,

  async loadScene(source, behaviours) {
    // Only a founder needs the parser.
    const { loadScene } = await import('./load-scene.js')
    return loadScene(source, behaviours)
  },

  async prepare({ ice }) {
    fillInSubtle()
    const rtcConfiguration = (): RTCConfiguration => ({ iceServers: ice().iceServers })
    return {
      libp2p: {
        transports: [
          withDialler(webSockets(), pageDialler),
          webRTC({ rtcConfiguration }),
          webRTCDirect({ rtcConfiguration })
        ]
      },
      // Firefox gives up for good 5 s after its checks have failed.
      webRtc: { create: () => new RTCPeerConnection(rtcConfiguration()), reofferMs: 3000 },
      openSocket: url => new WebSocket(url),
      listen: [],
      addresses: [],
      dials:
        location.protocol === 'https:'
          ? ['secure-websockets', 'websockets', 'webrtc-direct']
          : ['websockets', 'secure-websockets'],
      isHarmless: leadsToOrigin
    }
  },

  onDiscard(leave) {
    addEventListener('pagehide', leave)
    return () => removeEventListener('pagehide', leave)
  },

  watchHidden(tell) {
    const check = (): void => tell(document.hidden)
    document.addEventListener('visibilitychange', check)
    check()
    return () => document.removeEventListener('visibilitychange', check)
  }
}
