// The part of a `Peer` that adds and reads assets.
import type { Peer } from '../api/types.js'
import { checkedVector, checkFunction, checkKeys, refuse } from '../api/checks.js'
import { VorldError } from '../api/errors.js'
import type { Runtime } from '../async/runtime.js'
import { ignore } from '../async/signals.js'
import { translated, type Calls } from './driver/calls.js'

export function createAssets(
  { call }: Calls,
  left: AbortSignal,
  runtime: Runtime
): Pick<Peer, 'addAsset' | 'readAsset'> {
  return {
    addAsset(data) {
      const { promise: kept, resolve, reject } = Promise.withResolvers<void>()
      const levels = Array.isArray(data) ? data : [data]
      const id = call(({ keeping }, now) =>
        keeping.addAsset(now, levels, ({ refusal }) => (refusal ? reject(translated(refusal)) : resolve()))
      )
      const onLeave = (): void => reject(left.reason)
      left.addEventListener('abort', onLeave)
      const release = runtime.keepRunning()
      // This also handles the rejection, since not every caller awaits it.
      void kept
        .catch(ignore)
        .then(release)
        .then(() => left.removeEventListener('abort', onLeave))
      return { id, kept }
    },

    async readAsset(id, options = {}) {
      checkKeys('The options object', options, ['at', 'onLevel', 'signal'])
      const { onLevel, signal } = options
      if (onLevel !== undefined) checkFunction('onLevel', onLevel)
      if (signal !== undefined && !(signal instanceof AbortSignal)) refuse('The signal', 'an AbortSignal', signal)
      const at = options.at === undefined ? undefined : checkedVector('The position', options.at)
      const { promise, resolve, reject } = Promise.withResolvers<Uint8Array>()
      let latest: Uint8Array
      const cancel = call(({ keeping }, now) =>
        keeping.readAsset(now, id, {
          at,
          level(bytes) {
            latest = bytes
            if (onLevel) Promise.resolve(bytes).then(onLevel).catch(reject)
          },
          done: ({ refusal }) => (refusal ? reject(translated(refusal)) : queueMicrotask(() => resolve(latest)))
        })
      )
      const giveUp = (): void => reject(new VorldError('aborted', 'Reading the asset was given up.'))
      if (signal?.aborted) giveUp()
      signal?.addEventListener('abort', giveUp)
      try {
        return await promise
      } finally {
        cancel()
        signal?.removeEventListener('abort', giveUp)
      }
    }
  }
}
