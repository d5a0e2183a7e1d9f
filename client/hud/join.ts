// What a visitor sees until they are in the world.
import { enterWorld, VorldError, type Peer, type VorldErrorCode } from '../../src/browser.js'
import { element } from '../ui/element.js'
import { messageOf } from '../ui/refusals.js'
import { STORE } from '../ui/settings.js'

const FETCH_LIMIT_MS = 5000

/** The library's message goes below, and gives the cause and the remedy. */
const HEADLINES: Partial<Record<VorldErrorCode, string>> = {
  'bad-invite': 'This invite is not valid.',
  unreachable: 'The peer that gave this invite cannot be reached.',
  'foreign-world': 'That peer is now in another world.',
  full: 'This browser has no room left for the world.',
  version: 'This needs another version of Vorld.'
}

function say(text: string, detail = ''): void {
  element('door-text').textContent = text
  element('door-detail').textContent = detail
}

/** A peer that serves this page also serves its invite. A static host answers with an error, or with the page. */
async function inviteOfHost(): Promise<string> {
  try {
    const response = await fetch('./invite', { cache: 'no-store', signal: AbortSignal.timeout(FETCH_LIMIT_MS) })
    const text = (await response.text()).trim()
    return response.ok && /^[^\s<]+$/.test(text) ? text : ''
  } catch {
    return ''
  }
}

async function askForInvite(): Promise<string> {
  const form = element('door-form', HTMLFormElement)
  const field = element('door-invite', HTMLInputElement)
  form.hidden = false
  field.focus()
  field.select()
  const submitted = await new Promise<Event>(resolve => form.addEventListener('submit', resolve, { once: true }))
  submitted.preventDefault()
  form.hidden = true
  const invite = field.value.slice(field.value.indexOf('#') + 1).trim()
  // So that a reload comes back to the same world.
  history.replaceState(null, '', `#${invite}`)
  return invite
}

/** Finds an invite and joins, asking for another until one works. */
export async function joinWorld(visitor: { name: string; outfit: string; iceServers: string[] }): Promise<Peer> {
  let invite = location.hash.slice(1) || (await inviteOfHost())
  for (; ; invite = await askForInvite()) {
    element('door-invite', HTMLInputElement).value = invite
    if (invite === '') {
      say('Paste an invite to join a world. Anyone who is in it can give you one.')
      continue
    }
    say('Connecting, and loading what stands around you…')
    try {
      const peer = await enterWorld({ invite, ...visitor, data: STORE })
      element('door').hidden = true
      return peer
    } catch (error) {
      const headline = error instanceof VorldError ? HEADLINES[error.code] : undefined
      say(headline ?? 'Joining failed.', messageOf(error))
    }
  }
}
