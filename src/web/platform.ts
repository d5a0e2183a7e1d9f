// A browser cannot listen. It dials Node peers, and meets other browsers by WebRTC through a neighbour.
import { webRTC, webRTCDirect } from '@libp2p/webrtc'
import { webSockets } from '@libp2p/websockets'
import type { Platform } from '../platform.js'
import { openLocalStore } from '../store/local.js'
import { fillInSubtle } from './subtle.js'

export const webPlatform: Platform = {
  openStore: openLocalStore,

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
  }
}
