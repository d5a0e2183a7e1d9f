/** Of full scale. Breath and a room's hum stay under it. */
const SPEECH = 0.02
/** The speaking indicator stays on through the gaps between words. */
const HOLD_MS = 600

/** Tells whether a sound is speech just now. */
export class SpeechDetector {
  readonly #analyser: AnalyserNode
  readonly #samples = new Float32Array(8192)
  #heardMs = -Infinity

  constructor(source: AudioNode) {
    this.#analyser = new AnalyserNode(source.context, { fftSize: this.#samples.length })
    source.connect(this.#analyser)
  }

  get isSpeaking(): boolean {
    return performance.now() - this.#heardMs < HOLD_MS
  }

  listen(): void {
    this.#analyser.getFloatTimeDomainData(this.#samples)
    if (this.#samples.some(sample => sample > SPEECH)) this.#heardMs = performance.now()
  }
}
