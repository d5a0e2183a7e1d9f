// Sound as telephones have it: 16-bit samples at 8 kHz, in frames of 20 ms.

export const SAMPLE_RATE = 8000
export const FRAME_MS = 20
export const FRAME_SAMPLES = (SAMPLE_RATE * FRAME_MS) / 1000
export const SILENCE = new Int16Array(FRAME_SAMPLES)

/** A tone's amplitude: a tenth of full scale, so that speech is heard through it. */
const TONE_LEVEL = 3300
/** After a longer stall, the frames that are owed are skipped, since a phone would drop such a burst. */
const MAX_OWED_FRAMES = 10

export interface Source {
  frame: Int16Array
  loudness: number
}

export function mix(sources: Source[]): Int16Array {
  const sum = new Float32Array(FRAME_SAMPLES)
  for (const { frame, loudness } of sources)
    if (loudness > 0) for (let at = 0; at < FRAME_SAMPLES; at++) sum[at] += loudness * frame[at]
  return new Int16Array(sum.map(sample => Math.max(-32_767, Math.min(32_767, sample))))
}

/** The frames of these notes, one after another. */
export function melody(hertz: number[], noteMs: number): Int16Array[] {
  const frameOf = (pitch: number, index: number): Int16Array =>
    SILENCE.map((_, at) => TONE_LEVEL * Math.sin((2 * Math.PI * pitch * (index * FRAME_SAMPLES + at)) / SAMPLE_RATE))
  return hertz.flatMap(pitch => Array.from({ length: noteMs / FRAME_MS }, (_, index) => frameOf(pitch, index)))
}

/** Calls `tick` once for each frame, with no drift. Returns a function that stops it. */
export function everyFrame(tick: () => void): () => void {
  let [dueMs, isStopped] = [performance.now(), false]
  const run = (): void => {
    if (isStopped) return
    const now = performance.now()
    for (dueMs = Math.max(dueMs, now - MAX_OWED_FRAMES * FRAME_MS); dueMs <= now; dueMs += FRAME_MS) tick()
    // An immediate runs after the sockets have been read, so a stall here does not make their packets late.
    setTimeout(() => setImmediate(run), Math.ceil(dueMs - now))
  }
  setImmediate(run)
  return () => void (isStopped = true)
}
