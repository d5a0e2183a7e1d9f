import { multiaddr } from '@multiformats/multiaddr'
import { expect, test } from 'vitest'
import { whyUnreachable } from './unreachable.js'

// These addresses are only ever put in messages.
const direct = (host: string) => ({ address: multiaddr(`/ip4/${host}/udp/4400/webrtc-direct`) })
const secure = { address: multiaddr('/dns/a.test/tcp/443/tls/ws') }
const barred = { ...direct('11.0.0.1'), error: new DOMException('', 'InvalidModificationError') }

test.each([
  [[direct('192.168.1.2')], 'a.test', /Chrome asks before a public page/],
  [
    [direct('192.168.1.2')],
    '192.168.1.3',
    /in the way\. This page can reach it only by WebRTC-direct, which needs UDP/
  ],
  [[barred], 'a.test', /^This browser does not allow WebRTC-direct/],
  [[secure, barred], 'a.test', /at a\.test:443, 11\.0\.0\.1:4400: it has left, or the network is in the way\.$/]
])('failure %# names its cause', (attempts, hostname, message) => {
  expect(whyUnreachable(attempts, { hostname })).toMatch(message)
})
