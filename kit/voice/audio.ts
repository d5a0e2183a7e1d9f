// A page's one audio context.

let audio: AudioContext | undefined

/** Undefined until the visitor has done something in the page, since a browser allows no sound before that. */
export function audioNow(): AudioContext | undefined {
  return audio
}

export function wake(): AudioContext {
  audio ??= new AudioContext()
  if (audio.state !== 'running') audio.resume().catch(() => {})
  return audio
}

export function wakeOnGesture(): void {
  if (navigator.userActivation.hasBeenActive) wake()
  for (const gesture of ['pointerup', 'keydown']) addEventListener(gesture, wake, { capture: true })
}
