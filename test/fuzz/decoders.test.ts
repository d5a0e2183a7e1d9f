// Each decoder that stands alone either returns, or throws what its callers expect. Where a checksum or a signature
// would stop the damage at the door, it is made anew, as a modified peer would.
import { multiaddr } from '@multiformats/multiaddr'
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { base58btc } from 'multiformats/bases/base58'
import { describe, expect, test } from 'vitest'
import { decodePeerRecord, Malformed } from '../../overlay/index.js'
import { decodeCheckpoint, encodeCheckpoint } from '../../src/formats/checkpoint/format.js'
import { createDefinition, decodeDefinition } from '../../src/identity/definition.js'
import { decodeTicket, encodeTicket, giveTicket, signerOf } from '../../src/members/grant.js'
import { Roster } from '../../src/members/roster.js'
import { signStatement } from '../../src/members/statements.js'
import { decodeInvite, encodeInvite } from '../../src/peer/entry/invite.js'
import { VorldError } from '../../src/api/errors.js'
import { personFrom } from '../../src/identity/keys.js'
import { addressesOf, describe as describeAddress } from '../../src/net/node/addresses.js'
import { CREDIT, encodeFrame, encodeWord, frameReader, TOKEN } from '../../src/net/links/framing.js'
import { framed, messageReader } from '../../src/net/streams/stream.js'
import { decodeWelcome, encodeWelcome } from '../../src/net/entry/welcome.js'
import { decodeSettings, LatestSettings } from '../../src/net/settings/settings.js'
import { description, remoteCandidates, remoteDescription } from '../../src/net/webrtc/description.js'
import { message } from '../../src/rendezvous/messages.js'
import { decode, encode } from '../../src/wire/schema.js'
import { PeerRecords } from '../../src/peer/driver/peer-records.js'
import { encodeMessage, decodeMessage } from '../../src/peer/messages/envelope.js'
import { createDisk, readContents, type Database } from '../../src/storage/disk.js'
import { decodeKept, decodeSecrets, encodeKept, encodeSecrets } from '../../src/storage/format.js'
import { decodeIdentity, encodeIdentity } from '../../src/storage/identity.js'
import { checkedScene, Refusal } from '../../src/world/index.js'
import { Mangler, SEEDS } from './mangle.js'

const CASES = 200

const key = new Uint8Array(32).fill(7)
const person = personFrom(key)
const addresses = ['/ip4/192.0.2.1/tcp/4001', '/ip6/2001:db8::1/tcp/80/ws', '/ip4/192.0.2.1/udp/9/webrtc-direct'].map(
  text => multiaddr(text).bytes
)
const contact = { key, addresses }
const scene = {
  gravity: 9.81,
  objects: [
    { name: 'door', shape: 'box', position: [1, 2, 3], size: [1, 2, 1], behaviours: [{ type: 'spinner' }] },
    { name: 'ball', shape: 'sphere', position: [0, 5, 0], props: { colour: ['red', { alpha: 1 }] } }
  ]
}
const definition = createDefinition(person, { private: true }, undefined, key)
const peerRecords = new PeerRecords(definition.hash, person, { ...contact, slot: 2, name: 'Ada', outfit: '' })
const welcome = encodeWelcome({ definition, position: [1, 2, 3] })
const invite = encodeInvite({ world: definition.hash, secret: key, contacts: [contact], near: [1, 2, 3] })
const inviteBody = base58btc.baseDecode(invite.slice(invite.indexOf('-') + 1)).subarray(0, -4)
const checkpoint = concatBytes(
  ...encodeCheckpoint({
    scope: 'world',
    definition,
    secret: key,
    isExposed: false,
    pages: [key],
    objects: 1,
    records: 2
  })
)
const ticket = giveTicket(person, definition.hash, key.slice(0, 16), 99)
const ticketBytes = encodeTicket(ticket)
const [founder, someId] = [definition.world.founder, '0'.repeat(24)]
const statements = [
  signStatement(signerOf(ticket.seed), definition.hash, {
    kind: 'certificate',
    grant: ticket.grant,
    person: founder,
    transientAt: 1
  }),
  signStatement(person, definition.hash, {
    kind: 'revocation',
    by: founder,
    grants: [someId],
    ban: { person: founder, sequence: 1 },
    staying: [someId]
  })
]
const settings = new LatestSettings(definition.hash)
settings.setFounder(person.key)
settings.revise(person, { rendezvous: ['wss://relay.example/'], iceServers: ['turn:a:b@192.0.2.1:3478'] })
const standing = { isSeeking: false, posts: 3, x: 1, z: -1, revision: 7, settings: key }
const hello = encode(message, { kind: 'hello', key, ticket: 1, echoes: [2, 3], ...standing })
const candidates = [{ type: 'srflx', host: '192.0.2.1', port: 9 }] as const
const described = encode(description, { ufrag: 'abcd', password: 'x'.repeat(24), fingerprint: key, candidates })
const sealing = {
  world: definition.hash,
  person,
  peerRecord: peerRecords.own,
  scope: 'range',
  to: 0,
  withPeerRecord: true
} as const
const envelope = encodeMessage({ kind: 'chat', sequence: 300, body: key }, sealing)
const stream = concatBytes(
  encodeFrame(key),
  encodeWord(CREDIT),
  encodeWord(TOKEN + 3),
  encodeFrame(peerRecords.own.bytes)
)

/** A store's record with one value changed, mostly under a checksum that fits. */
function record(mangler: Mangler, text: string): string {
  if (mangler.random() < 0.2) return mangler.text([text])
  const data = mangler.random() < 0.1 ? JSON.parse(text).data : mangler.json(JSON.parse(text).data)
  const checksum = bytesToHex(sha256(utf8ToBytes(JSON.stringify(data)))).slice(0, 16)
  return JSON.stringify({ format: 1, checksum, data })
}

function inPieces(mangler: Mangler, bytes: Uint8Array, read: (chunk: Uint8Array) => void): true {
  for (let at = 0; at < bytes.length;) read(bytes.subarray(at, (at += 1 + mangler.below(40))))
  return true
}

/** Now and then unharmed, for decoders that refuse any change. */
function mostly<T>(mangler: Mangler, mangled: T, whole: T): T {
  return mangler.random() < 0.05 ? whole : mangled
}

type Row = [key: string, value: Uint8Array]

/** For values that are each written once. */
function databaseOf(rows: Row[]): Database {
  const write: Database['write'] = async changes => {
    rows.push(...[...changes].map(([key, value]): Row => [key, value!]))
    rows.sort(([a], [b]) => (a < b ? -1 : 1))
  }
  return { read: async () => rows, write, close: async () => {} }
}

async function storedRows(): Promise<Row[]> {
  const rows: Row[] = []
  const disk = await createDisk(async () => databaseOf(rows), 'rows')
  await disk.write(new Map(Object.entries({ a: key, b: envelope })))
  return rows
}

type Refusals = ReadonlyArray<new (...args: never[]) => Error>

/** A decoder that refuses without throwing returns undefined. */
const DECODERS: Array<[string, Refusals, (mangler: Mangler) => unknown]> = [
  ['a peer record', [], mangler => decodePeerRecord(mangler.bytes([peerRecords.own.bytes]), () => true)],
  [
    'an invite',
    [VorldError],
    mangler => {
      const body = mangler.bytes([inviteBody])
      const checked = `vorld1-${base58btc.baseEncode(concatBytes(body, sha256(body).subarray(0, 4)))}`
      return decodeInvite(mangler.random() < 0.2 ? mangler.text([invite]) : checked)
    }
  ],
  [
    'network settings',
    [Malformed],
    mangler => {
      const body = mangler.bytes([settings.current!.bytes.subarray(0, -64)])
      return decodeSettings(concatBytes(body, person.sign('network', definition.hash, body)), definition.hash)
    }
  ],
  [
    'a ticket',
    [Malformed],
    mangler => decodeTicket(mostly(mangler, mangler.bytes([ticketBytes]), ticketBytes), definition.hash)
  ],
  [
    'a statement on members',
    [],
    mangler => {
      const roster = new Roster({ world: definition.hash, secret: key, person, now: () => 0 })
      roster.open(definition)
      const body = mangler.bytes(statements.map(({ bytes }) => bytes.subarray(0, -64)))
      const read = roster.verify([
        concatBytes(body, (body[0] ? person : signerOf(ticket.seed)).sign('member', definition.hash, body))
      ])
      roster.take([...statements, ...read])
      return read.at(0)
    }
  ],
  ['a hello', [Malformed], mangler => decode(message, mangler.bytes([hello]))],
  [
    "a signal's description",
    [Malformed],
    mangler => {
      const read = decode(description, mangler.bytes([described]))
      expect(remoteDescription('offer', read).sdp!.split('\n')).toHaveLength(15)
      for (const { candidate } of remoteCandidates(read, 0)) expect(candidate).toMatch(/^[\w :.-]+$/)
      return read
    }
  ],
  [
    'a definition',
    [Malformed, VorldError],
    mangler => {
      const body = mangler.bytes([definition.origin])
      return decodeDefinition(concatBytes(body, person.sign('world', body)))
    }
  ],
  ["a definition's scene", [Refusal], mangler => checkedScene(mangler.json(scene))],
  [
    'a welcome',
    [VorldError],
    mangler => decodeWelcome(mostly(mangler, mangler.bytes([welcome]), welcome), definition.hash, key)
  ],
  [
    'an address',
    [],
    mangler =>
      addressesOf({ key, addresses: [mangler.bytes(addresses)] }, ['tcp', 'websockets', 'webrtc-direct'])
        .map(describeAddress)
        .at(0)
  ],
  [
    "a link's stream",
    [Malformed],
    mangler => inPieces(mangler, mangler.bytes([stream]), frameReader({ frame() {}, credit() {}, token() {} }))
  ],
  [
    "a keeper's stream",
    [Malformed],
    mangler => {
      const reader = messageReader(() => {})
      return inPieces(mangler, mangler.bytes([framed([key, new Uint8Array(0), envelope])]), chunk => reader.read(chunk))
    }
  ],
  [
    'an envelope',
    [],
    mangler => {
      const payload = mostly(mangler, mangler.bytes([envelope]), envelope)
      const readPeerRecord = (bytes: Uint8Array) => decodePeerRecord(bytes, () => true)
      const opened = decodeMessage(
        { scope: 'range', from: peerRecords.own.incarnation, peerRecord: undefined, origin: [0, 0], hops: 1, payload },
        { world: definition.hash, ownIncarnation: 1, readPeerRecord }
      )
      if (opened) expect(payload).toEqual(envelope)
      return opened
    }
  ],
  [
    "a store's keys",
    [VorldError],
    mangler => decodeSecrets(record(mangler, encodeSecrets({ person: key, peer: key })), 'keys')
  ],
  [
    "a store's notes",
    [VorldError],
    mangler => {
      const kept = { world: definition, contacts: [contact], ports: { tcp: 1, web: 2, udp: 3 }, keep: true }
      return decodeKept(record(mangler, encodeKept(kept)), 'notes')
    }
  ],
  [
    "a database's rows",
    [VorldError],
    async mangler => {
      const rows = await storedRows()
      const row = mangler.oneOf(rows)
      row[1] = mostly(mangler, mangler.bytes([row[1]]), row[1])
      const { values } = await readContents(databaseOf(rows), 'rows')
      expect(Object.fromEntries(values)).toEqual({ a: key, b: envelope })
      return values
    }
  ],
  [
    'an identity',
    [VorldError],
    mangler => {
      const seed = decodeIdentity(mostly(mangler, mangler.text([encodeIdentity(key)]), encodeIdentity(key)))
      expect(seed).toEqual(key)
      return seed
    }
  ],
  [
    'a checkpoint',
    [VorldError],
    mangler => {
      const body = mangler.bytes([checkpoint.subarray(0, -32)])
      return decodeCheckpoint(concatBytes(body, sha256(body)), 'file')
    }
  ]
]

describe.each(SEEDS)('seed %i', seed => {
  test.each(DECODERS)('%s is read or refused, however it is mangled', async (_, refusals, decode) => {
    const mangler = new Mangler(seed)
    const outcomes = new Set<string>()
    for (let i = 0; i < CASES; i++) {
      try {
        outcomes.add((await decode(mangler)) === undefined ? 'refused' : 'read')
      } catch (error) {
        if (!refusals.some(refusal => error instanceof refusal)) throw error
        outcomes.add('refused')
      }
    }
    expect([...outcomes].sort()).toEqual(['read', 'refused'])
  })
})
