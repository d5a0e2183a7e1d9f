// The part of a `Peer` that adds and reads assets.
import type { Peer } from '../api/types.js'
import { checkedVector, checkFunction, checkKeys, refuse } from '../api/checks.js'
import { VorldError } from '../api/errors.js'
import type { Runtime } from '../async/runtime.js'
import { ignore } from '../async/signals.js'
import { translated, type Calls } from './driver/calls.js'
import type { OpenSite } from './site/visit.js'

/** For a peer that keeps the whole world, which includes what only the site's host has. */
export async function readInTurn(peer: Pick<Peer, 'readAsset'>, ids: readonly string[]): Promise<void> {
  for (const id of ids) await peer.readAsset(id).catch(ignore)
}

export function createAssets(
  { call }: Calls,
  left: AbortSignal,
  runtime: Runtime,
  site?: Pick<OpenSite, 'pathsOf' | 'readModel'>
): Pick<Peer, 'addAsset' | 'readAsset'> {
  /** A site's host goes before the neighbours, whose uplinks are needed for poses. Undefined if it fails. */
  async function readFromSite(
    paths: readonly string[],
    { onLevel, signal }: NonNullable<Parameters<Peer['readAsset']>[1]>
  ): Promise<Uint8Array | undefined> {
    const stop = signal ? AbortSignal.any([left, signal]) : left
    const levels: Uint8Array[] = []
    for (const path of paths) {
      const level = await site!.readModel(path, stop).catch((error: Error) => {
        if (!stop.aborted) console.warn(error.message)
      })
      if (!level) return undefined
      levels.push(level)
      if (onLevel) await Promise.resolve(level.slice()).then(onLevel)
    }
    call(({ keeping }, now) => keeping.cacheAsset(now, levels))
    return levels.at(-1)
  }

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
      const paths = site && (await site.pathsOf(id, left))
      const isPublished = paths && !call(({ keeping }) => keeping.storedAsset(id))
      const published = isPublished && (await readFromSite(paths, options))
      if (published) return published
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
