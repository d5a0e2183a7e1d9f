/** The exit code after Ctrl-C. */
export const INTERRUPTED = 130

/** Aborts on Ctrl-C and the like. */
export function stopOnSignals(): AbortController {
  const stop = new AbortController()
  // Not `once`: under npm, one Ctrl-C arrives twice, and the second would cut the peer's leaving short.
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stop.abort())
  return stop
}
