// VORLD_LONG=1 runs this with more peers and a split of a minute.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Connection, ConnectionGater, PeerId } from '@libp2p/interface'
import { expect, test } from 'vitest'
import { seededRandom } from '../../overlay/index.js'
import type { Peer, Vector3 } from '../api.js'
import { eventually, namesSeenBy, startPeer, type Adapt } from '../testing/peers.js'

const [COUNT, SPLIT_MS] = process.env.VORLD_LONG ? [16, 60_000] : [8, 0]
const AOI = 100

interface Components {
  peerId: PeerId
  connectionManager: { getConnections(): Connection[] }
}

/** Two sides of a network. During a split, connections across it fall silent, and no new one gets through. */
function createNetwork(): { on(side: number): Adapt; split(): void; heal(): void } {
  const sides = new Map<string, number>()
  const members: Components[] = []
  let isSplit = false
  const isAcross = (side: number | undefined, peer: PeerId): boolean => isSplit && sides.get(peer.toString()) !== side
  return {
    on: side => endpoint => {
      const deny = (peer: PeerId): boolean => isAcross(side, peer)
      const connectionGater: ConnectionGater = {
        denyDialPeer: deny,
        denyInboundEncryptedConnection: deny,
        denyOutboundEncryptedConnection: deny
      }
      const enlist = (components: Components): object => {
        sides.set(components.peerId.toString(), side)
        members.push(components)
        return {}
      }
      return { ...endpoint, libp2p: { ...endpoint.libp2p, connectionGater, services: { enlist } } }
    },
    split() {
      isSplit = true
      for (const { peerId, connectionManager } of members) {
        for (const connection of connectionManager.getConnections()) {
          if (!isAcross(sides.get(peerId.toString()), connection.remotePeer)) continue
          Object.assign((connection as unknown as { maConn: object }).maConn, { onData() {} })
        }
      }
    },
    heal() {
      isSplit = false
    }
  }
}

test(
  `${COUNT} peers that were split in two see each other again within 30 s`,
  { timeout: 120_000 + SPLIT_MS },
  async () => {
    const network = createNetwork()
    const random = seededRandom(1)
    const peers: Peer[] = []
    for (let index = 0; index < COUNT; index++) {
      const at: Vector3 = [60 * random(), 0, 60 * random()]
      const way = index === 0 ? { world: { aoi: AOI } } : { invite: peers[index - 1].invite }
      peers.push(await startPeer({ ...way, name: String(index), at }, network.on(index % 2)))
    }
    const expectViews = (isSeen: (a: number, b: number) => boolean): void => {
      const expected = peers.map((_, a) => peers.flatMap((_, b) => (a !== b && isSeen(a, b) ? [String(b)] : [])).sort())
      expect(peers.map(namesSeenBy)).toEqual(expected)
    }
    await eventually(() => expectViews(() => true))

    network.split()
    await Promise.all([eventually(() => expectViews((a, b) => a % 2 === b % 2), 30_000), sleep(SPLIT_MS)])
    network.heal()
    const healedAt = performance.now()
    await eventually(() => expectViews(() => true), 30_000)
    if (SPLIT_MS > 0)
      console.log(`All see each other ${((performance.now() - healedAt) / 1000).toFixed(1)} s after healing.`)
  }
)
