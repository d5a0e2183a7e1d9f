// A Node peer listens on TCP, on WebSockets beside its page, and on WebRTC-direct.
import { isIP, isIPv6 } from 'node:net'
import { tcp } from '@libp2p/tcp'
import { multiaddr } from '@multiformats/multiaddr'
import { refuse } from '../checks.js'
import type { Endpoint, Platform } from '../platform.js'
import { openFolder, readFolderPerson, writeFolderPerson } from '../store/folder.js'
import { fillInGlobals } from './globals.js'
import { loadModelTools } from './load-model-tools.js'
import { clientFolder, servePage } from './page.js'
import { choosePorts, reachableHosts } from './ports.js'
import { webSocketsWithPage } from './web-port.js'
import { createCertificate, loadWebRtc, withMutedClose } from './webrtc.js'

export const nodePlatform: Platform = {
  openStore: openFolder,
  readPerson: readFolderPerson,
  writePerson: writeFolderPerson,
  loadModelTools,

  async loadScene(nameOrPath, behaviours) {
    // Only a founder needs the parser.
    const { loadScene } = await import('../scene/load.js')
    return loadScene(nameOrPath, behaviours)
  },

  async prepare({ host = '127.0.0.1', port, servePage: hasPage = true, iceServers }, kept, invite) {
    if (isIP(host) === 0 || host.includes('%')) refuse('The host', 'an IP address such as 127.0.0.1 or 0.0.0.0', host)
    fillInGlobals()
    const webRtc = await loadWebRtc()
    const certificate = kept.certificate ?? (webRtc && (await createCertificate()))
    const ports = await choosePorts(host, port, kept.ports)
    const hosts = reachableHosts(host)

    const transports: Endpoint['libp2p']['transports'] = [
      tcp(),
      webSocketsWithPage(hasPage ? servePage(clientFolder(), invite) : undefined)
    ]
    if (webRtc) {
      // Left alone, ICE would listen on every interface, though the user named one.
      const rtcConfiguration = hosts[0] === host ? { iceServers, bindAddress: host } : { iceServers }
      transports.push(
        webRtc.webRTC({ rtcConfiguration }),
        withMutedClose(webRtc.webRTCDirect({ rtcConfiguration, certificate }))
      )
    }
    const addressesAt = (ip: string, suffix: string): string[] => {
      const base = `/${isIPv6(ip) ? 'ip6' : 'ip4'}/${ip}`
      const direct = webRtc ? [`${base}/udp/${ports.udp}/webrtc-direct${suffix}`] : []
      return [`${base}/tcp/${ports.tcp}`, `${base}/tcp/${ports.web}/ws`, ...direct]
    }
    return {
      libp2p: { transports },
      listen: addressesAt(host, ''),
      addresses: hosts
        .flatMap(ip => addressesAt(ip, `/certhash/${certificate?.certhash}`))
        .map(text => multiaddr(text)),
      dials: ['tcp', 'websockets'],
      page: hasPage ? `http://${isIPv6(hosts[0]) ? `[${hosts[0]}]` : hosts[0]}:${ports.web}/` : undefined,
      keep: { ports, certificate }
    }
  }
}
