// Runs in a second tab, which films the page's tab. So the video outlasts a reload, and the page has no hold on it.
import { describe } from '../../../kit/voice/connection.js'
import { MAX_INPUT_LENGTH, MAX_SIDE, report } from './messages.js'

const FRAME_RATE = 30
const MAX_BITS_PER_SECOND = 2_500_000
const MEASURE_MS = 200
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, channelCount: 2 }

let connection: RTCPeerConnection

export async function offer(iceServers: RTCIceServer[]): Promise<string> {
  const tab = await navigator.mediaDevices.getDisplayMedia({
    // Otherwise the picture is no larger than Chromium's imaginary screen.
    video: { frameRate: FRAME_RATE, width: { max: MAX_SIDE }, height: { max: MAX_SIDE } },
    audio: UNPROCESSED
  })
  setInterval(() => {
    const { width, height } = tab.getVideoTracks()[0].getSettings()
    report({ type: 'picture', width, height })
  }, MEASURE_MS)
  connection = new RTCPeerConnection({ iceServers, bundlePolicy: 'max-bundle' })
  for (const track of tab.getTracks()) {
    const sendEncodings = track.kind === 'video' ? [{ maxBitrate: MAX_BITS_PER_SECOND }] : undefined
    // A stream each, or the picture would be held back to stay in step with the sound.
    connection.addTransceiver(track, { direction: 'sendonly', streams: [new MediaStream([track])], sendEncodings })
  }
  const inputs = connection.createDataChannel('input', { negotiated: true, id: 0 })
  inputs.addEventListener('open', () => report({ type: 'connected' }))
  inputs.addEventListener('close', () => report({ type: 'lost' }))
  inputs.addEventListener('message', ({ data }) =>
    report({ type: 'input', text: typeof data === 'string' && data.length <= MAX_INPUT_LENGTH ? data : '' })
  )
  connection.addEventListener('datachannel', () => report({ type: 'lost' }))
  connection.addEventListener('connectionstatechange', () => {
    if (connection.connectionState === 'failed') report({ type: 'lost' })
  })
  return describe(connection)
}

export function accept(sdp: string): Promise<void> {
  return connection.setRemoteDescription({ type: 'answer', sdp })
}
