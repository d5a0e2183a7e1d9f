import { expect, test } from 'vitest'
import { vetted } from './candidates.js'
import { chooseListeners } from './range.js'

test('a voice goes to the nearest eight, and stays with one who has it a little longer', () => {
  const crowd = Array.from({ length: 30 }, (_, at) => ({ id: String(29 - at), metres: 29 - at }))
  expect(chooseListeners(crowd, () => false).join('')).toBe('01234567')
  expect(chooseListeners(crowd, id => id === '9')).toContain('9')
  expect(chooseListeners(crowd.slice(0, 5), id => id === '27')).toEqual(['27'])
})

test('only a page from a private host probes private addresses', () => {
  const addresses = [
    '203.0.113.5',
    '2001:db8::1',
    '10.0.0.1',
    '127.0.0.1',
    '172.20.1.1',
    '192.168.1.1',
    'fd00::1',
    '::1',
    'a.local'
  ]
  const sdp = ['v=0', ...addresses.map(address => `a=candidate:1 1 udp 1 ${address} 9 typ host`)].join('\r\n')
  const left = (host: string) => [...vetted(sdp, host).matchAll(/udp 1 (\S+)/g)].map(([, address]) => address)
  expect(left('example.org')).toEqual(addresses.slice(0, 2))
  expect(left('192.168.1.20')).toEqual(addresses)
})
