import type { NetworkInterfaceInfo } from 'node:os'
import { expect, test } from 'vitest'
import { reachableHosts } from './ports.js'

const at = (address: string, internal = false): NetworkInterfaceInfo =>
  ({ address, internal, family: address.includes(':') ? 'IPv6' : 'IPv4' }) as NetworkInterfaceInfo
const lo = [at('127.0.0.1', true), at('::1', true)]

test("a wildcard stands for the machine's own addresses, the likeliest first", () => {
  const interfaces = {
    lo,
    docker0: [at('172.17.0.1')],
    eth0: [at('169.254.1.1'), at('192.168.1.5'), at('fe80::1'), at('fd00::5')],
    wlan0: [at('10.0.0.2')]
  }
  expect(reachableHosts('0.0.0.0', () => interfaces)).toEqual(['192.168.1.5', '10.0.0.2'])
  expect(reachableHosts('::', () => interfaces)).toEqual(['fd00::5'])
  expect(reachableHosts('10.0.0.2', () => interfaces)).toEqual(['10.0.0.2'])
  expect(reachableHosts('0.0.0.0', () => ({ lo }))).toEqual(['127.0.0.1'])
})
