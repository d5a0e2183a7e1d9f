// Converts models off the main thread. A large one takes seconds, in which the page's peer would miss its heartbeats.
import { importModel, type Files, type Model } from '../../src/browser.js'

export type Answer = { model: Model } | { refusal: string }

addEventListener('message', ({ data }: MessageEvent<Files>) => {
  importModel(data).then(
    model => postMessage({ model } satisfies Answer),
    (error: Error) => postMessage({ refusal: error.message } satisfies Answer)
  )
})
