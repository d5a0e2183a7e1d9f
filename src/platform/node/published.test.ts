import { expect, onTestFinished, test, vi } from 'vitest'
import { addressesOf, describe } from '../../net/node/addresses.js'
import { enterSteered } from '../../peer/enter.js'
import { decodeInvite } from '../../peer/entry/invite.js'
import { eventually, startPeer, unlistening } from '../../testing/peers.js'
import { nodePlatform } from './platform.js'
import { Published } from './published.js'

const hostsIn = (invite: string): string[] =>
  decodeInvite(invite).contacts.flatMap(contact =>
    addressesOf(contact, ['tcp']).map(address => describe(address).split(':')[0])
  )

test("after a change of network, a peer's link, invite and peer record have its new address", async () => {
  let hosts = ['127.0.0.2']
  const { peer, node } = await enterSteered(
    {},
    {
      ...nodePlatform,
      async prepare(...args) {
        const endpoint = await nodePlatform.prepare(...args)
        const published = new Published(
          { host: '0.0.0.0', iceServers: [] },
          endpoint.keep!.ports!,
          undefined,
          () => hosts
        )
        return Object.defineProperties(endpoint, {
          addresses: { get: () => published.addresses },
          page: { get: () => published.url.href },
          maintain: { value: published.maintain.bind(published) }
        })
      }
    }
  )
  onTestFinished(() => peer.leave())
  expect(hostsIn(peer.invite)).toEqual(['127.0.0.2'])
  hosts = ['127.0.0.1']
  await vi.waitUntil(() => peer.url?.startsWith('http://127.0.0.1:'), 20_000)
  expect(hostsIn(peer.invite)).toEqual(hosts)
  expect(String(node.getMultiaddrs()[0])).toContain('/127.0.0.1/')

  // Its invite names its neighbour as that one's peer record does.
  const guest = await startPeer({ invite: peer.invite }, unlistening)
  await eventually(() => expect(hostsIn(guest.invite)).toEqual(hosts))
})
