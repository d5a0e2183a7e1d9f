import { realRuntime, type Runtime } from './runtime.js'

const nodeEvents = globalThis.process?.getBuiltinModule?.('node:events')

/** For a signal that many calls wait on at once, which Node would otherwise report as a leak from the eleventh on. */
export function sharedController(): AbortController {
  const controller = new AbortController()
  nodeEvents?.setMaxListeners(Infinity, controller.signal)
  return controller
}

/**
 * Runs `work` with a signal that aborts after `ms`, or with `outer`, and rejects at that moment even if `work` ignores
 * the signal. `AbortSignal.any` will not do: Node 20 may collect its timeout before it fires.
 */
export async function within<T>(
  ms: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
  runtime: Runtime = realRuntime
): Promise<T> {
  outer?.throwIfAborted()
  const controller = sharedController()
  const { signal } = controller
  const follow = (): void => controller.abort(outer?.reason)
  const cancel = runtime.after(ms, () => controller.abort(new DOMException(`no answer in ${ms} ms`, 'TimeoutError')))
  const release = runtime.keepRunning()
  outer?.addEventListener('abort', follow)
  try {
    return await new Promise<T>((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason))
      work(signal).then(resolve, reject)
    })
  } finally {
    cancel()
    release()
    outer?.removeEventListener('abort', follow)
  }
}

/** Runs `work` with a signal that follows any of these, and throws its reason if it has aborted by the end. */
export async function firstOf(signals: AbortSignal[], work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = sharedController()
  const follow = (): void => controller.abort(signals.find(({ aborted }) => aborted)!.reason)
  for (const one of signals) one.throwIfAborted()
  for (const one of signals) one.addEventListener('abort', follow)
  try {
    await work(controller.signal)
    controller.signal.throwIfAborted()
  } finally {
    for (const one of signals) one.removeEventListener('abort', follow)
  }
}

/** For a promise whose failure changes nothing, such as closing what may be closed already. */
export function ignore(): void {}
