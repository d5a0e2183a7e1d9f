// Who may become a viewer, and with which invite.
import { timingSafeEqual } from 'node:crypto'
import type { IncomingHttpHeaders } from 'node:http'
import { isIP } from 'node:net'
import type { Contact } from '../../overlay/index.js'
import { addressesOf, hostIn } from '../../src/net/node/addresses.js'
import { hostOf } from '../../src/net/node/reach.js'
import { decodeInvite, encodeInvite, type Invite } from '../../src/peer/entry/invite.js'
import { isOwn } from './reach.js'

/** Its message is shown to the viewer. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string
  ) {
    super(message)
  }
}

/** Only the thin page may ask. A name other than the stream's own could be a stranger's, rebound to this machine. */
export function checkOrigin({ origin = '', host }: IncomingHttpHeaders, address: string): void {
  const url = URL.parse(origin)
  const isDirect = url !== null && url.host === host && (url.hostname === 'localhost' || isIP(hostIn(url)) !== 0)
  if (!isDirect && origin !== new URL(address).origin) throw new Refusal(403, `Open this stream at ${address}`)
}

/** From inside, a router may not lead to its own public address. */
function onThisMachine(contact: Contact): Contact {
  const direct = addressesOf(contact, ['websockets']).filter(address => isOwn(hostOf(address)!))
  return direct.length > 0 ? { ...contact, addresses: direct.map(({ bytes }) => bytes) } : contact
}

function decoded(text: string): Invite | undefined {
  try {
    return decodeInvite(text)
  } catch {
    return undefined
  }
}

/**
 * The invite for a viewer's page. In a private world it has the viewer's own ticket, so the stream lets in nobody who
 * could not enter anyway. Its addresses are always the stream's, or a viewer could have this machine dial anywhere.
 */
export function inviteFor(shown: string, streams: string): string {
  const given = decodeInvite(streams)
  const own = { ...given, contacts: given.contacts.map(onThisMachine) }
  if (!own.secret) return encodeInvite(own)
  const { secret, ticket } = decoded(shown) ?? {}
  if (secret && timingSafeEqual(secret, own.secret)) return encodeInvite({ ...own, ticket })
  throw new Refusal(403, 'This world is private. Put # and your invite to it after the address of this page.')
}
