// A browser cannot listen. It dials Node peers, and meets other browsers by WebRTC through a neighbour.
import { webRTC, webRTCDirect } from '@libp2p/webrtc'
import { webSockets } from '@libp2p/websockets'
import { shown } from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import type { Platform } from '../platform.js'
import { openLocalStore, readLocalPerson, writeLocalPerson } from '../../storage/browser.js'
import { fillInSubtle } from './subtle.js'

export const webPlatform: Platform = {
  openStore: openLocalStore,
  readPerson: readLocalPerson,
  writePerson: writeLocalPerson,
  loadModelTools: async () => (await import('./model-tools.js')).modelTools,

  async loadScene(name) {
    throw new VorldError('unknown-scene', `A browser can found only the scene "empty"; found ${shown(name)} in Node.`)
  },

  async prepare({ iceServers }) {
    fillInSubtle()
    const rtcConfiguration = { iceServers }
    return {
      libp2p: { transports: [webSockets(), webRTC({ rtcConfiguration }), webRTCDirect({ rtcConfiguration })] },
      listen: [],
      addresses: [],
      // A page on HTTPS may not open a plain WebSocket.
      dials: [location.protocol === 'https:' ? 'webrtc-direct' : 'websockets']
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
