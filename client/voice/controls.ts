// The switches of the microphone and the camera, and the key to talk.
import { startVoice, type Voice } from '../../kit/voice/index.js'
import type { Peer } from '../../src/browser.js'
import type { BlockList } from '../people/block-list.js'
import { element, onPress, setText } from '../ui/element.js'
import { isTyping } from '../ui/keys.js'
import { attempt, note } from '../ui/log.js'

const INSECURE = 'a browser allows it only on HTTPS. Start the peer that serves this page with --https.'

/** `iceServers` are the page's own, beside the world's. */
export function setUpVoice(peer: Peer, blockList: BlockList, iceServers: string[]): Voice {
  const [mode, camera] = [element('microphone', HTMLSelectElement), element('camera', HTMLInputElement)]
  const [talk, filming] = [element('talk'), element('filming')]
  let [isPushed, hasWarned] = [false, false]

  const show = (): void => {
    voice.muted = mode.value !== 'open' && !isPushed
    talk.hidden = !voice.microphone
    filming.hidden = !voice.camera
    talk.ariaPressed = String(!voice.muted)
    const hold = matchMedia('(pointer: coarse)').matches ? 'Hold to talk' : 'Hold to talk (V)'
    setText(talk, mode.value === 'open' ? 'Microphone on: press to stop' : hold)
  }
  const showOff = (device: 'microphone' | 'camera'): void => {
    if (device === 'microphone') mode.value = 'off'
    else camera.checked = false
    show()
  }
  const voice = startVoice(peer, {
    iceServers,
    listensTo: ({ id }) => !blockList.isSilenced(id),
    speaksTo: ({ id }) => !blockList.isBlocked(id),
    onDevice: (device, isOn) => (isOn ? show() : showOff(device)),
    onUnreachable() {
      if (!hasWarned) note('Your voice cannot reach someone near. Across networks it needs ?ice= in the link.')
      hasWarned = true
    }
  })
  const switchTo = (device: 'microphone' | 'camera', isOn: boolean): void => {
    show()
    attempt(`No ${device}`, () =>
      (device === 'microphone' ? voice.setMicrophone(isOn) : voice.setCamera(isOn)).catch((error: unknown) => {
        showOff(device)
        throw isSecureContext ? error : new Error(INSECURE)
      })
    )
  }
  const push = (isDown: boolean): void => {
    isPushed = isDown
    show()
  }

  // A browser may have put back what these said before a reload.
  showOff('microphone')
  showOff('camera')
  mode.addEventListener('change', () => (mode.blur(), switchTo('microphone', mode.value !== 'off')))
  camera.addEventListener('change', () => switchTo('camera', camera.checked))
  const isTalkKey = (event: KeyboardEvent): boolean => event.code === 'KeyV' && !event.ctrlKey && !event.metaKey
  addEventListener('keydown', event => isTalkKey(event) && !isTyping(event) && push(true))
  addEventListener('keyup', ({ code }) => code === 'KeyV' && push(false))
  addEventListener('blur', () => push(false))
  talk.addEventListener('pointerdown', ({ pointerId }) => (talk.setPointerCapture(pointerId), push(true)))
  talk.addEventListener('lostpointercapture', () => push(false))
  onPress(filming, () => switchTo('camera', false))
  onPress(talk, () => mode.value === 'open' && switchTo('microphone', false))
  talk.addEventListener('contextmenu', event => event.preventDefault())
  return voice
}
