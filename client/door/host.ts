// The world that the page's own host offers, if any.
import { readSetting, storeSetting } from '../ui/settings.js'

const FETCH_LIMIT_MS = 5000

export const FOLDER = new URL('.', location.href).href

/** Empty if the host has no such file, and undefined if it does not answer. Some answer any path with the page. */
async function fileOfHost(name: string): Promise<string | undefined> {
  try {
    const response = await fetch(FOLDER + name, { cache: 'no-cache', signal: AbortSignal.timeout(FETCH_LIMIT_MS) })
    if (response.status >= 500) return undefined
    const text = (await response.text()).trim()
    return response.ok && !text.startsWith('<') ? text : ''
  } catch {
    return undefined
  }
}

/** A peer that serves this page also serves its invite. While it is away, its last one stands in. */
export async function inviteOfHost(): Promise<string> {
  const invite = await fileOfHost('invite')
  if (invite === undefined) {
    const [folder, last] = readSetting('host-invite')?.split(' ') ?? []
    return folder === FOLDER ? last : ''
  }
  if (!/^vorld\S+$/.test(invite)) return ''
  storeSetting('host-invite', `${FOLDER} ${invite}`)
  return invite
}

/** Whether this folder is a site, which is undefined if the host does not answer; and the world that it claims to be. */
export async function siteOfHost(): Promise<{ isSite: boolean | undefined; world?: string }> {
  const text = await fileOfHost('world.json')
  if (text === undefined) return { isSite: undefined }
  try {
    return { isSite: true, world: (JSON.parse(text) as { world?: string }).world }
  } catch {
    // The library says what is wrong with a damaged one.
    return { isSite: text !== '' }
  }
}
