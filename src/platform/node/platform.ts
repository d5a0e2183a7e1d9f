// A Node peer listens on TCP, on WebSockets beside its page, and on WebRTC-direct.
import { isIP, isIPv6 } from 'node:net'
import { tcp } from '@libp2p/tcp'
import { multiaddr } from '@multiformats/multiaddr'
import { refuse } from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import type { Endpoint, Platform } from '../platform.js'
import { openFolder, readFolderPerson, writeFolderPerson } from '../../storage/folder.js'
import { fillInGlobals } from './globals.js'
import { forNodeDataChannel } from './ice-servers.js'
import { loadModelTools } from './load-model-tools.js'
import { clientFolder, servePage } from './page.js'
import { choosePorts, reachableHosts } from './ports.js'
import { webSocketsWithPage } from '../../net/patches/websockets.js'
import { withSafeClose } from '../../net/patches/webrtc-direct.js'
import { createWebRtcCertificate, pageCertificate } from './certificates.js'
import { loadWebRtc } from './webrtc.js'

const isAddress = (text: string): boolean => isIP(text) !== 0 && !text.includes('%')

export const nodePlatform: Platform = {
  openStore: openFolder,
  readPerson: readFolderPerson,
  writePerson: writeFolderPerson,
  loadModelTools,

  async loadScene(source, behaviours) {
    // Only a founder needs the parser.
    const { loadScene } = await import('./load-scene.js')
    return loadScene(source, behaviours)
  },

  async prepare(settings, kept, invite) {
    const { host = '127.0.0.1', port, servePage: hasPage = true, https = false, announce } = settings
    if (!isAddress(host)) refuse('The host', 'an IP address such as 127.0.0.1 or 0.0.0.0', host)
    if (announce !== undefined && (!isAddress(announce) || /^[0.:]+$/.test(announce)))
      refuse('The announced address', 'the IP address at which others reach you', announce)
    if (announce !== undefined && (!port || settings.host === undefined))
      throw new VorldError(
        'bad-option',
        'Announcing an address needs the port that is forwarded, and a host such as 0.0.0.0.'
      )
    fillInGlobals()
    const webRtc = await loadWebRtc()
    if (https && !webRtc)
      throw new VorldError('bad-option', 'A page on HTTPS joins by WebRTC, which did not load here.')
    const certificate = kept.certificate ?? (webRtc && (await createWebRtcCertificate()))
    const ports = await choosePorts(host, port, kept.ports)
    const hosts = reachableHosts(host)
    const forPage = https
      ? await pageCertificate(kept.pageCertificate, announce ? [announce, ...hosts] : hosts)
      : undefined

    const transports: Endpoint['libp2p']['transports'] = [
      tcp(),
      webSocketsWithPage(hasPage ? servePage(clientFolder(), invite) : undefined, forPage)
    ]
    if (webRtc) {
      const iceServers = forNodeDataChannel(settings.iceServers)
      // Left alone, ICE would listen on every interface, though the user named one.
      const rtcConfiguration = hosts[0] === host ? { iceServers, bindAddress: host } : { iceServers }
      transports.push(
        webRtc.webRTC({ rtcConfiguration }),
        withSafeClose(webRtc.webRTCDirect({ rtcConfiguration, certificate }))
      )
    }
    const addressesAt = (ip: string, suffix: string): string[] => {
      const base = `/${isIPv6(ip) ? 'ip6' : 'ip4'}/${ip}`
      const direct = webRtc ? [`${base}/udp/${ports.udp}/webrtc-direct${suffix}`] : []
      return [`${base}/tcp/${ports.tcp}`, `${base}/tcp/${ports.web}/ws`, ...direct]
    }
    const suffix = `/certhash/${certificate?.certhash}`
    // The port of plain TCP is not forwarded, so Node peers come by WebSocket too.
    const forwarded = announce === undefined ? [] : addressesAt(announce, suffix).slice(1)
    const shown = announce ?? hosts[0]
    return {
      libp2p: { transports },
      listen: addressesAt(host, ''),
      addresses: [...forwarded, ...hosts.flatMap(ip => addressesAt(ip, suffix))].map(text => multiaddr(text)),
      dials: ['tcp', 'websockets'],
      page: hasPage ? `${https ? 'https' : 'http'}://${isIPv6(shown) ? `[${shown}]` : shown}:${ports.web}/` : undefined,
      keep: { ports, certificate, pageCertificate: forPage ?? kept.pageCertificate }
    }
  }
}
