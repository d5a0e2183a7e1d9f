// Dials a peer at its public URL, as a newcomer would, which tests the name, the certificate and the proxy at once.
import { whyUnreachable } from '../../net/entry/unreachable.js'
import { contactOf } from '../../net/node/addresses.js'
import { openStream, type Attempt } from '../../net/node/dial.js'
import { startNode, stopNode } from '../../net/node/node.js'
import { WELCOME_PROTOCOL } from '../../net/node/protocols.js'
import { Reach } from '../../net/node/reach.js'
import type { Entered } from '../../peer/enter.js'
import { nodePlatform } from '../../platform/node/platform.js'
import { newSecrets } from '../../storage/store.js'

/** Resolves to why it failed, if it did. */
export async function tryPublicUrl({ node, definition, secret, door }: Entered): Promise<string | undefined> {
  const contact = contactOf(node.peerId, node.getMultiaddrs())!
  const bounds = {
    worldId: definition.world.id,
    secret,
    door: { gate: door.gate, async serve() {} },
    reach: new Reach()
  }
  bounds.reach.vouch([contact])
  const endpoint = await nodePlatform.prepare(
    { ice: () => ({ iceServers: [], isOutward: false }) },
    { contacts: [] },
    () => undefined
  )
  const visitor = await startNode(newSecrets().peer, bounds, { ...endpoint, listen: [], addresses: [] })
  const attempts: Attempt[] = []
  const { signal } = new AbortController()
  return openStream(visitor, {
    contact,
    protocol: WELCOME_PROTOCOL,
    transports: ['secure-websockets'],
    attempts,
    signal
  })
    .then(
      () => undefined,
      () => whyUnreachable(attempts)
    )
    .finally(() => stopNode(visitor))
}
