// WebRTC in Node rests on a native binary that some systems lack, so it is loaded late and may be absent.
import type * as WebRtc from '@libp2p/webrtc'

let loading: Promise<typeof WebRtc | undefined> | undefined

export function loadWebRtc(): Promise<typeof WebRtc | undefined> {
  loading ??= import('@libp2p/webrtc').catch((error: unknown) => {
    const why = error instanceof Error ? error.message.split('\n')[0] : String(error)
    process.emitWarning(`Vorld runs without WebRTC, since node-datachannel did not load (${why}).`)
    return undefined
  })
  return loading
}
