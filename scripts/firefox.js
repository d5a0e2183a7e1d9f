import { findOnPath, installWithApt, namedProgram } from './programs.js'

/** The Firefox for tests: the one that VORLD_FIREFOX names, else one on PATH. */
export const findFirefox = () => namedProgram('VORLD_FIREFOX') ?? findOnPath(['firefox-esr', 'firefox'])

/** Installs one if there is none, where that is possible. */
export function provideFirefox() {
  if (!findFirefox()) installWithApt('firefox-esr')
}

/** Laid over Puppeteer's own, which already turn off updates, telemetry and most other calls home. */
export const PREFERENCES = {
  // Without leave to use the microphone, Firefox offers only the address of the default route, and there may be none.
  'permissions.default.microphone': 1,
  'media.navigator.streams.fake': true,
  'media.peerconnection.ice.loopback': true,
  // This would send multicast DNS.
  'media.peerconnection.ice.obfuscate_host_addresses': false,
  // Every name leads to loopback, so no call home can leave the machine, nor can a question to DNS.
  'network.dns.forceResolve': '127.0.0.1',
  'network.dns.native_https_query': false,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'dom.push.connection.enabled': false,
  // Spare processes would cost seconds of CPU.
  'dom.ipc.processPrelaunch.enabled': false
}
