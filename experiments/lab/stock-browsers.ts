// Chromium and Firefox on the lab's hosts, as people have them: with no leave to use the microphone, and with their own
// addresses hidden behind mDNS names. Puppeteer drives both.
import { spawn } from 'node:child_process'
import { X509Certificate } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, writeFileSync } from 'node:fs'
import { createServer, type AddressInfo } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { launch, type Browser } from 'puppeteer-core'
import { findChromium } from '../../scripts/chromium.js'
import { findFirefox, PREFERENCES } from '../../scripts/firefox.js'
import { TRUST_TEST_KEY } from '../bench/harness/certificates.js'
import { FOLDER } from '../bench/harness/rpc-peers.js'
import type { Host } from './internet.js'
import { LAB_FLAGS, programOn } from './pages.js'

/** By IP address, the certificates of the hosts that play properly certified ones. */
export type Certified = Record<string, { cert: string }>

const COMMON = { defaultViewport: { width: 320, height: 240 }, timeout: 120_000, protocolTimeout: 1_200_000 }
const SHA_256 = 'OID.2.16.840.1.101.3.4.2.1'

export function startChromium(host: Host): Promise<Browser> {
  const flags = LAB_FLAGS.filter(flag => !/loopback|fake-device/.test(flag))
  const args = [...flags.map(flag => flag.replace('WebRtcHideLocalIpsWithMdns,', '')), TRUST_TEST_KEY, '--no-sandbox']
  const userDataDir = mkdtempSync(join(FOLDER, 'profile'))
  return launch({ ...COMMON, executablePath: programOn(host, findChromium()), userDataDir, pipe: true, args })
}

export async function startFirefox(host: Host, certified: Certified): Promise<Browser> {
  const userDataDir = mkdtempSync(join(FOLDER, 'profile'))
  const trusted = Object.entries(certified).map(
    ([ip, { cert }]) => `${ip}:443:\t${SHA_256}\t${new X509Certificate(cert).fingerprint256}\t\n`
  )
  writeFileSync(join(userDataDir, 'cert_override.txt'), trusted.join(''))
  // Names cannot be looked up in the lab, and `forceResolve` would take IP addresses to loopback too.
  const kept = Object.entries(PREFERENCES).filter(([name]) => !/^(media|permissions)\.|forceResolve/.test(name))
  return launch({
    ...COMMON,
    browser: 'firefox',
    executablePath: programOn(host, findFirefox()!),
    userDataDir,
    debuggingPort: await tunnelTo(host),
    extraPrefsFirefox: { ...Object.fromEntries(kept), 'webgl.disabled': true }
  })
}

/** Returns a port of loopback that leads to the same port of that host's. Firefox cannot be driven through a pipe. */
async function tunnelTo({ prefix }: Host): Promise<number> {
  const server = createServer({ noDelay: true }, socket => {
    const joining = `process.stdin.pipe(net.connect({ host: '127.0.0.1', port: ${socket.localPort}, noDelay: true })).pipe(process.stdout)`
    const [command, ...args] = [...prefix, process.execPath, '-e', joining]
    const { stdin, stdout } = spawn(command, args, { stdio: ['pipe', 'pipe', 'ignore'] })
    pipeline(stdout, socket, stdin, () => {})
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}
