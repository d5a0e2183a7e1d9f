import { outputClosed } from './output.js'

/** The exit code after Ctrl-C. */
export const INTERRUPTED = 130

/** Aborts on Ctrl-C and the like, and when the output is closed. */
export function stopOnSignals(): AbortController {
  const stop = new AbortController()
  // Not `once`: under npm, one Ctrl-C arrives twice, and the second would cut the peer's leaving short.
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stop.abort())
  outputClosed.addEventListener('abort', () => stop.abort())
  if (outputClosed.aborted) queueMicrotask(() => stop.abort())
  return stop
}
