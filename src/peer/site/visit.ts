// Entering by a site: its `world.json` stands in for an invite and a welcome, and its host for a neighbour with the models.
import { equalBytes } from '../../../overlay/index.js'
import { VorldError } from '../../api/errors.js'
import { worldId } from '../../identity/definition.js'
import { MAX_ASSET_BYTES } from '../../model/limits.js'
import { decodeSettings } from '../../net/settings/settings.js'
import type { Store } from '../../storage/store.js'
import type { Invite } from '../entry/invite.js'
import { download } from './download.js'
import { decodeModel, decodeSite, WORLD_FILE, worldIn, type Site } from './format.js'

/** The largest scene and all the decrees that a world holds fit, sealed. */
const MAX_WORLD_FILE_BYTES = 16 * 2 ** 20
/** For a model's nonce and tag. */
const SEAL_BYTES = 40

export interface OpenSite extends Site {
  /** Says that the world has a newer revision, whose models the host may have too. */
  outdate: () => void
  /** Of a model's levels, if the host has it. */
  pathsOf(id: string, signal: AbortSignal): Promise<string[] | undefined>
  /** A level of detail, checked. Rejects with `unreachable` or `bad-site`. */
  readModel(path: string, signal: AbortSignal): Promise<Uint8Array>
}

export interface Visit {
  /** The user's own, or else one with no contacts. */
  invite: Invite
  /** Undefined if the invite leads elsewhere, or the host is gone. */
  site?: OpenSite
}

/** With an invite, or with a store that has been there, the site's host is not needed. */
export async function visitSite(
  folder: URL,
  invite: Invite | undefined,
  store: Pick<Store, 'worldIds' | 'keptOf'>,
  signal: AbortSignal
): Promise<Visit> {
  const url = new URL(WORLD_FILE, folder)
  let file: Uint8Array | undefined
  try {
    file = await download(url, { maxBytes: MAX_WORLD_FILE_BYTES, signal, cache: 'no-cache' })
    if (!file) throw new VorldError('bad-site', `There is no ${url.href}, and the link has no invite after a "#".`)
  } catch (error) {
    signal.throwIfAborted()
    if (invite) return { invite }
    const { world, secret } = store.worldIds.map(id => store.keptOf(id)).find(kept => kept.site === folder.href) ?? {}
    if (!world) throw error
    console.warn(`${url.href} cannot be fetched, so the world opens as it was stored.`)
    return { invite: { world: world.hash, secret, contacts: [] } }
  }
  const claimed = worldIn(file)
  if (invite && claimed !== undefined && claimed !== worldId(invite.world)) return { invite }
  // Whoever has been let into a private world may come back by the bare link.
  const secret = invite?.secret ?? (claimed === undefined ? undefined : store.keptOf(claimed).secret)
  const site = decodeSite(file, url.href, secret)
  const { hash } = site.definition
  let [models, isOutdated] = [Promise.resolve(site.models), false]

  async function pathsOf(id: string, stop: AbortSignal): Promise<string[] | undefined> {
    const listed = await models
    if (!Object.hasOwn(listed, id) && isOutdated) {
      isOutdated = false
      models = download(url, { maxBytes: MAX_WORLD_FILE_BYTES, signal: stop, cache: 'no-cache' })
        .then(again => again && decodeSite(again, url.href, secret))
        .then(again => (again && equalBytes(again.definition.hash, hash) ? again.models : listed))
        .catch(() => listed)
    }
    const latest = await models
    return Object.hasOwn(latest, id) ? latest[id] : undefined
  }

  async function readModel(path: string, stop: AbortSignal): Promise<Uint8Array> {
    // A cache may hold a bad copy after the host is mended.
    for (const cache of ['default', 'reload'] as const) {
      const got = await download(new URL(path, folder), { maxBytes: MAX_ASSET_BYTES + SEAL_BYTES, signal: stop, cache })
      const level = got && decodeModel(path, got, secret)
      if (level) return level
    }
    throw new VorldError('bad-site', `${folder.href}${path} is missing or altered; the founder must publish it again.`)
  }

  return {
    invite: invite ?? {
      world: hash,
      secret,
      settings: site.network && decodeSettings(site.network, hash),
      contacts: []
    },
    site: { ...site, readModel, pathsOf, outdate: () => void (isOutdated = true) }
  }
}
