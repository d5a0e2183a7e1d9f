// A world's network settings: the relays and the STUN and TURN servers that its founder names. They stand apart from the
// definition, since relays die and passwords expire. The highest revision wins.
import { concatBytes } from '@noble/hashes/utils.js'
import { equalBytes, Malformed } from '../../../overlay/index.js'
import { checkKeys, refuse } from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import type { NetworkOptions } from '../../api/types.js'
import { isSigned, KEY_BYTES, type Person } from '../../identity/keys.js'
import { MAX_SETTINGS_BYTES } from '../../rendezvous/messages.js'
import * as s from '../../wire/schema.js'
import { splitSigned } from '../../wire/signed.js'
import { iceServerOf } from '../node/ice-servers.js'
import { Latest } from './latest.js'

const FORMAT = 1
const MAX_URLS = 8
/** With the key and the signature, they fit `MAX_SETTINGS_BYTES`. */
const MAX_URL_BYTES = 1200

const urls = s.list(s.text(MAX_URL_BYTES), MAX_URLS)
const body = s.struct({
  format: s.count,
  founder: s.fixed(KEY_BYTES),
  revision: s.wide,
  rendezvous: urls,
  iceServers: urls
})

export type NetworkSettings = s.Of<typeof body> & { readonly bytes: Uint8Array }

function relayOf(text: unknown): string {
  const url = typeof text === 'string' && URL.canParse(text) ? new URL(text) : undefined
  if (!url || !/^wss?:$/.test(url.protocol) || url.username + url.password !== '' || url.href.includes('#'))
    refuse('A rendezvous', "a Nostr relay's URL, such as wss://relay.example.org", text)
  return url.href
}

/** With each relay's URL in its usual form, and once. */
export function checkedNetwork(what: string, options: NetworkOptions): NetworkOptions {
  checkKeys(what, options, ['rendezvous', 'iceServers'])
  for (const [name, list] of Object.entries(options))
    if (list !== undefined && !(Array.isArray(list) && list.length <= MAX_URLS))
      refuse(name, `a list of at most ${MAX_URLS} URLs`, name === 'iceServers' ? typeof list : list)
  options.iceServers?.forEach(iceServerOf)
  return { ...options, rendezvous: options.rendezvous && [...new Set(options.rendezvous.map(relayOf))] }
}

/** Throws `Malformed` unless the key that they hold has signed them for that world. Whose key it is, the caller checks. */
export function decodeSettings(input: Uint8Array, world: Uint8Array): NetworkSettings {
  const bytes = new Uint8Array(input)
  const { signed, signature } = splitSigned(bytes)
  const read = s.decode(body, signed)
  if (read.format !== FORMAT || !isSigned(read.founder, signature, 'network', world, signed))
    throw new Malformed('no signed network settings')
  try {
    checkedNetwork('', { rendezvous: [...read.rendezvous], iceServers: [...read.iceServers] })
  } catch {
    throw new Malformed('network settings with a wrong URL')
  }
  return { ...read, bytes }
}

/** The latest settings that this peer has met. */
export class LatestSettings extends Latest<NetworkSettings> {
  readonly maxBytes = MAX_SETTINGS_BYTES

  constructor(
    private readonly world: Uint8Array,
    wallTime?: () => number
  ) {
    super(wallTime)
  }

  /** Until the definition is here, an invite's word for the founder has to do. Throws if it was wrong. */
  setFounder(founder: Uint8Array): void {
    if (this.founder && !equalBytes(this.founder, founder))
      throw new VorldError('bad-invite', "The invite names relays that its world's founder has not; ask for a new one.")
    this.trust(founder)
  }

  /** Signs the next revision, unless nothing changes. What `changes` leaves out stays. */
  revise(person: Person, changes: NetworkOptions): void {
    const { world, nextRevision: revision, current = { rendezvous: [], iceServers: [] } } = this
    this.checkFounder(person, "names a world's relays and its STUN and TURN servers")
    const { rendezvous = current.rendezvous, iceServers = current.iceServers } = changes
    if (JSON.stringify([rendezvous, iceServers]) === JSON.stringify([current.rendezvous, current.iceServers])) return
    if ([...rendezvous, ...iceServers].join().length > MAX_URL_BYTES)
      throw new VorldError(
        'too-large',
        `A world's relays and servers take at most ${MAX_URL_BYTES} characters together.`
      )
    const signed = s.encode(body, { format: FORMAT, founder: person.key, revision, rendezvous, iceServers })
    this.take(concatBytes(signed, person.sign('network', world, signed)))
  }

  protected read(bytes: Uint8Array): NetworkSettings {
    const settings = decodeSettings(bytes, this.world)
    if (!equalBytes(settings.founder, this.founder!)) throw new Malformed("not the founder's settings")
    return settings
  }
}
