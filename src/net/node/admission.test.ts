import type { Connection } from '@libp2p/interface'
import { byteStream } from '@libp2p/utils'
import { concatBytes, randomBytes } from '@noble/hashes/utils.js'
import { expect, test, vi } from 'vitest'
import { decodeInvite, encodeInvite } from '../../peer/entry/invite.js'
import { startBareNode } from '../../testing/nodes.js'
import { eventually, namesSeenBy, refusal, scratchFolder, startPeer, unlistening } from '../../testing/peers.js'
import { NONCE_BYTES, PROOF_BYTES, proofOf, type Handshake } from './admission.js'
import { ADMISSION_PROTOCOL } from './protocols.js'

test('a private world admits by its invite, also through a relay and after a restart, and gives none away', async () => {
  const data = await scratchFolder()
  const founder = await startPeer({ data, name: 'founder', world: { private: true } })
  const first = await startPeer({ invite: founder.invite, name: 'first' }, unlistening)
  const second = await startPeer({ invite: first.invite, name: 'second' }, unlistening)
  await eventually(() => expect(second.stats().transports).toEqual({ websockets: 1, webrtc: 1 }))
  expect((await fetch(new URL('/invite', founder.url))).status).toBe(404)

  await founder.leave()
  const secretless = encodeInvite({
    ...decodeInvite(first.invite),
    secret: undefined,
    contacts: [{ key: randomBytes(32), addresses: [] }]
  })
  await expect(startPeer({ data, invite: secretless })).rejects.toEqual(refusal('unreachable'))
  const again = await startPeer({ data, name: 'founder' })
  const wrong = encodeInvite({ ...decodeInvite(again.invite), secret: randomBytes(32) })
  await expect(startPeer({ invite: wrong })).rejects.toEqual(refusal('foreign-world', /private world/))
  const third = await startPeer({ invite: founder.invite })
  await eventually(() => expect(namesSeenBy(third)).toContain('founder'))
})

test('no protocol serves a peer until it has proved the secret, for this very handshake', async () => {
  const secret = randomBytes(32)
  const host = await startBareNode('test', undefined, secret)
  const [guest, other] = await Promise.all([startBareNode(), startBareNode()])
  const served: Connection[] = []
  await host.node.handle('/probe', (_, connection) => void served.push(connection))
  const nonce = randomBytes(NONCE_BYTES)
  const met = vi.spyOn(host.reach, 'met')

  async function attempt(prove: (handshake: Handshake, theirs: Uint8Array) => Uint8Array): Promise<Connection> {
    const connection = await guest.node.dial(host.node.getMultiaddrs()[0], { force: true })
    await connection.newStream('/probe')
    const bytes = byteStream(await connection.newStream(ADMISSION_PROTOCOL))
    await bytes.write(nonce)
    const answer = (await bytes.read({ bytes: NONCE_BYTES + PROOF_BYTES })).slice()
    const nonces = concatBytes(nonce, answer.subarray(0, NONCE_BYTES))
    const handshake = { worldId: 'test', dialler: guest.node.peerId, listener: host.node.peerId, nonces }
    const [noCredentials, noNotice] = [new Uint8Array(3), new Uint8Array(3)]
    await bytes.write(concatBytes(prove(handshake, answer.subarray(NONCE_BYTES)), noCredentials, noNotice))
    return connection
  }

  let genuine: Uint8Array = new Uint8Array(0)
  await attempt(handshake => (genuine = proofOf(secret, 'dialler', handshake)))
  await eventually(() => expect(served).toHaveLength(1))
  const wrongProofs: Array<Parameters<typeof attempt>[0]> = [
    () => genuine,
    (_, theirs) => theirs,
    handshake => proofOf(randomBytes(32), 'dialler', handshake),
    handshake => proofOf(secret, 'dialler', { ...handshake, dialler: other.node.peerId }),
    handshake => proofOf(secret, 'dialler', { ...handshake, listener: other.node.peerId })
  ]
  for (const prove of wrongProofs) {
    const connection = await attempt(prove)
    await eventually(() => expect(connection.status).not.toBe('open'))
  }
  expect(served).toHaveLength(1)
  // Or a stranger from a public address would cut the world's local peers off from each other.
  expect(met.mock.calls.filter(([, claimed]) => !claimed)).toHaveLength(1)
})
