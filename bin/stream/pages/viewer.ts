// The thin page. It shows a video and sends inputs, and needs neither WebGL nor the library.
import { describe } from '../../../kit/voice/connection.js'
import { forwardControls, type Send } from './controls.js'
import { HEARTBEAT_MS, type Application, type News } from './messages.js'
import { forwardText } from './typing.js'

const BROKEN = 'The connection to the stream broke.'

const video = document.querySelector('video')!
const [notice, again] = [document.querySelector('main')!, document.querySelector('button')!]
const hasTouch = matchMedia('(pointer: coarse)').matches
const visit = new AbortController()
let inputs: RTCDataChannel | undefined

const send: Send = input => {
  if (inputs?.readyState === 'open') inputs.send(JSON.stringify(input))
}
const showTyping = forwardText(document.querySelector('form')!, hasTouch, send)

function post(path: string, body: object): Promise<Response> {
  const headers = { 'content-type': 'application/json' }
  return fetch(path, { method: 'POST', headers, body: JSON.stringify(body), signal: visit.signal })
}

function end(reason: string): void {
  if (visit.signal.aborted) return
  visit.abort()
  showTyping(false)
  notice.querySelector('p')!.textContent = reason
  notice.hidden = again.hidden = false
}

async function answer({ id, sdp, iceServers }: News & { type: 'offer' }): Promise<void> {
  const connection = new RTCPeerConnection({ iceServers })
  visit.signal.addEventListener('abort', () => connection.close())
  inputs = connection.createDataChannel('input', { negotiated: true, id: 0 })
  inputs.addEventListener('open', () => send({ type: 'size', width: innerWidth, height: innerHeight }))
  await connection.setRemoteDescription({ type: 'offer', sdp })
  video.srcObject = new MediaStream(connection.getReceivers().map(({ track }) => track))
  // Opus is mono unless the answer asks for more, as only Firefox's does.
  const plain = (await connection.createAnswer()).sdp!
  const stereo = /\bstereo=1/.test(plain) ? plain : plain.replace('useinbandfec=1', '$&;stereo=1')
  await post(`viewers/${id}`, { sdp: await describe(connection, { type: 'answer', sdp: stereo }) })
}

async function* linesOf(body: NonNullable<Response['body']>): AsyncGenerator<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader()
  let rest = ''
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (rest + piece.value).split('\n')
    rest = lines.pop()!
    yield* lines
  }
}

async function watch(): Promise<void> {
  if (!('RTCPeerConnection' in window)) return end('This browser has no WebRTC, which the video needs.')
  const application: Application = { width: innerWidth, height: innerHeight, hasTouch, invite: location.hash.slice(1) }
  const response = await post('viewers', application)
  if (!response.ok) return end(await response.text())
  let silence: number | undefined
  for await (const line of linesOf(response.body!)) {
    clearTimeout(silence)
    silence = window.setTimeout(() => end(BROKEN), 6 * HEARTBEAT_MS)
    const news = JSON.parse(line) as News
    if (news.type === 'offer') await answer(news)
    if (news.type === 'typing') showTyping(news.isTyping)
    if (news.type === 'end') end(news.reason)
  }
}

video.addEventListener(
  'playing',
  () => {
    notice.hidden = !visit.signal.aborted
    forwardControls(video, send, visit.signal)
  },
  { once: true }
)
// A browser plays no sound until the visitor has done something.
for (const name of ['pointerup', 'keydown'])
  addEventListener(name, () => (video.muted &&= navigator.userActivation?.hasBeenActive === false))
for (const [target, name] of [
  [again, 'click'],
  [window, 'hashchange']
] as const)
  target.addEventListener(name, () => location.reload())
addEventListener('pagehide', () => end('You have left.'))

void watch()
  .catch((error: unknown) => visit.signal.aborted || console.error(error))
  .then(() => end(BROKEN))
