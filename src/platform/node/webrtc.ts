// WebRTC in Node rests on a native binary that some systems lack, so it is loaded late and may be absent.
import type * as Transports from '@libp2p/webrtc'
import type * as Polyfill from 'node-datachannel/polyfill'

type WebRtc = typeof Transports & Pick<typeof Polyfill, 'RTCPeerConnection'>

let loading: Promise<WebRtc | undefined> | undefined

async function load(): Promise<WebRtc> {
  const [transports, { RTCPeerConnection }] = await Promise.all([
    import('@libp2p/webrtc'),
    import('node-datachannel/polyfill')
  ])
  return { ...transports, RTCPeerConnection }
}

export function loadWebRtc(): Promise<WebRtc | undefined> {
  loading ??= load().catch((error: unknown) => {
    const why = error instanceof Error ? error.message.split('\n')[0] : String(error)
    process.emitWarning(`Vorld runs without WebRTC, since node-datachannel did not load (${why}).`)
    return undefined
  })
  return loading
}
