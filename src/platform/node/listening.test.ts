import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { connect } from 'node:tls'
import { expect, onTestFinished, test, vi } from 'vitest'
import type { EnterOptions } from '../../api/types.js'
import { eventually, refusal, scratchFolder, startPeer } from '../../testing/peers.js'
import { createPageCertificate } from './certificates.js'
import { serverFromFiles } from './tls-files.js'

async function certify(host: string, folder: string): Promise<Record<'cert' | 'key' | 'pem', string>> {
  const [cert, key] = ['cert.pem', 'key.pem'].map(name => join(folder, name))
  const { pem, privateKey } = await createPageCertificate([host])
  await Promise.all([writeFile(cert, pem), writeFile(key, privateKey)])
  return { cert, key, pem }
}

test('options that cannot work are refused with their cause', async () => {
  const [{ cert, key }, other] = [
    await certify('a.test', await scratchFolder()),
    await certify('a.test', await scratchFolder())
  ]
  const own = { host: '127.0.0.1', port: 4400, publicUrl: 'https://a.test', tls: { cert, key } }
  const cases: Array<[EnterOptions, RegExp]> = [
    [{ publicUrl: 'https://a.test' }, /needs the port/],
    ...['http://a.test', 'a.test', 'https://a.test/?b', 'https://b:c@a.test'].map(
      (publicUrl): [EnterOptions, RegExp] => [{ ...own, publicUrl }, /must be https:/]
    ),
    [{ ...own, publicUrl: `https://a.test/${'b'.repeat(160)}` }, /too long/],
    [{ ...own, publicUrl: undefined }, /needs the public URL/],
    [{ ...own, https: true }, /not both/],
    [{ ...own, publicUrl: 'https://b.test' }, /is not for b\.test/],
    [{ ...own, tls: { cert, key: other.key } }, /key values mismatch/],
    [{ ...own, tls: { cert: key, key: cert } }, /must hold a certificate/],
    [{ ...own, tls: { cert, key: `${key}.gone` } }, /cannot be read \(ENOENT\)/],
    [{ upnp: true }, /UPnP needs a host/],
    [{ upnp: true, host: '127.0.0.1', port: 4400, announce: '127.0.0.2' }, /one or the other/],
    [{ trustProxy: 'yes' }, /trusted proxy/]
  ]
  for (const [options, message] of cases)
    await expect(startPeer(options)).rejects.toThrow(refusal('bad-option', message))
})

test('renewed files are served, and spoilt ones are reported and leave the certificate in use', async () => {
  vi.useFakeTimers({ toFake: ['setInterval'] })
  onTestFinished(() => void vi.useRealTimers())
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {})
  const folder = await scratchFolder()
  const first = await certify('a.test', folder)
  const server = serverFromFiles(first, 'a.test')().listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  const verify = async (ca: string): Promise<void> => {
    const socket = connect({
      host: '127.0.0.1',
      port: (server.address() as AddressInfo).port,
      servername: 'a.test',
      ca
    })
    await once(socket, 'secureConnect').finally(() => socket.destroy())
  }

  await writeFile(first.key, 'spoilt')
  vi.advanceTimersByTime(10_000)
  expect(warn.mock.calls).toEqual([[expect.stringContaining('stays in use')]])
  await verify(first.pem)
  const { pem } = await certify('a.test', folder)
  await expect(verify(pem)).rejects.toThrow('self-signed')
  vi.advanceTimersByTime(2000)
  await eventually(() => verify(pem))
})
