import { Server } from 'node:net'
import type { NetworkInterfaceInfo } from 'node:os'
import { expect, test, vi } from 'vitest'
import { choosePorts, portWarning, reachableHosts } from './ports.js'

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

test('the virtual adapters of Windows and macOS come after a real one', () => {
  const interfaces = {
    'VMware Network Adapter VMnet1': [at('192.168.10.1')],
    'Ethernet 2': [{ ...at('192.168.56.1'), mac: '0a:00:27:00:00:0c' }],
    bridge100: [at('192.168.64.1')],
    utun3: [at('10.8.0.2')],
    'Wi-Fi': [at('192.168.1.5')]
  }
  expect(reachableHosts('0.0.0.0', () => interfaces)).toEqual(['192.168.1.5', '10.8.0.2'])
})

test('a port that browsers refuse is never picked, and one that was asked for gets a warning', async () => {
  vi.spyOn(Server.prototype, 'address').mockReturnValueOnce({ address: '127.0.0.1', family: 'IPv4', port: 10_080 })
  expect((await choosePorts('127.0.0.1', undefined, undefined)).web).not.toBe(10_080)
  const warning = (host: string, port: number): string | undefined =>
    portWarning(new URL(`http://${host}:${port}`), host, port)
  expect(warning('11.0.0.1', 6000)).toContain('refuse port 6000')
  expect(warning('192.168.1.5', 80)).toContain('refuse WebRTC')
  expect([warning('11.0.0.1', 80), warning('192.168.1.5', 4400)]).toEqual([undefined, undefined])
})
