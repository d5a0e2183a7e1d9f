// An invite: a world's id, any secret and a few contacts. Format 2 may have a ticket and network settings too.
import { concatBytes } from '@noble/hashes/utils.js'
import { MAX_ADDRESS_BYTES, MAX_ADDRESSES, Malformed, Reader, Writer, type Contact } from '../../../overlay/index.js'
import type { Vector3 } from '../../api/types.js'
import { SECRET_BYTES, WORLD_ID_BYTES } from '../../identity/definition.js'
import { KEY_BYTES } from '../../identity/keys.js'
import { decodeTicket, encodeTicket, MAX_TICKET_BYTES, type Ticket } from '../../members/grant.js'
import { readPlace, writePlace } from '../../net/entry/place.js'
import { decodeSettings, type NetworkSettings } from '../../net/settings/settings.js'
import { MAX_SETTINGS_BYTES } from '../../rendezvous/messages.js'
import { decodeToken, encodeToken } from './tokens.js'

const MAX_INVITE_CONTACTS = 3
const NOTHING = new Uint8Array(0)
/** Three contacts with the most and longest addresses fit. */
export const MAX_INVITE_BYTES = 4200 + MAX_TICKET_BYTES + MAX_SETTINGS_BYTES

export interface Invite {
  /** The world's id, as bytes. */
  world: Uint8Array
  /** A private world's. Those of 0.1 have only the secret. */
  secret?: Uint8Array
  ticket?: Ticket
  settings?: NetworkSettings
  contacts: readonly Contact[]
  /** Where the giver stood, if it is not among the contacts and so cannot be asked. */
  near?: Vector3
}

export function writeInvite(invite: Invite): { format: number; body: Uint8Array } {
  const { world, secret, ticket, settings, contacts, near } = invite
  const format = settings || ticket ? 2 : 1
  const writer = new Writer(MAX_INVITE_BYTES)
  const listed = contacts.slice(0, MAX_INVITE_CONTACTS)
  writer.raw(world)
  writer.sized(secret ? concatBytes(secret, ticket ? encodeTicket(ticket) : NOTHING) : NOTHING)
  if (format > 1) writer.sized(settings?.bytes ?? NOTHING)
  writer.u8(listed.length)
  for (const { key, addresses } of listed) {
    writer.raw(key)
    writer.u8(addresses.length)
    for (const address of addresses) writer.sized(address)
  }
  if (near) writePlace(writer, near)
  return { format, body: writer.view() }
}

export function readInvite(body: Uint8Array, format: number): Invite {
  const reader = new Reader(body)
  const world = reader.raw(WORLD_ID_BYTES)
  const length = reader.varint(SECRET_BYTES + (format > 1 ? MAX_TICKET_BYTES : 0))
  const secret = length > 0 ? reader.raw(SECRET_BYTES) : undefined
  const ticket = length > SECRET_BYTES ? decodeTicket(reader.raw(length - SECRET_BYTES), world) : undefined
  const signed = format > 1 ? reader.sized(MAX_SETTINGS_BYTES) : NOTHING
  const settings = signed.length > 0 ? decodeSettings(signed, world) : undefined
  const contacts = Array.from({ length: reader.varint(MAX_INVITE_CONTACTS) }, () => ({
    key: reader.raw(KEY_BYTES),
    addresses: Array.from({ length: reader.varint(MAX_ADDRESSES) }, () => reader.sized(MAX_ADDRESS_BYTES))
  }))
  const near = reader.isDone ? undefined : readPlace(reader)
  if (!reader.isDone) throw new Malformed('bytes after the place')
  return { world, secret, ticket, settings, contacts, near }
}

export function encodeInvite(invite: Invite): string {
  const { format, body } = writeInvite(invite)
  return encodeToken('invite', format, body)
}

/** Takes an invite, or a link that ends in one. */
export const decodeInvite = (text: string): Invite => decodeToken('invite', text, readInvite)
