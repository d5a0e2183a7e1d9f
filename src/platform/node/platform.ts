// A Node peer listens on TCP, on WebSockets beside its page, and on WebRTC-direct.
import type { RequestListener } from 'node:http'
import { createServer } from 'node:https'
import { tcp } from '@libp2p/tcp'
import { nameOf, hostIn } from '../../net/node/addresses.js'
import type { Endpoint, Platform } from '../platform.js'
import { openFolder, readFolderPerson, writeFolderPerson } from '../../storage/folder.js'
import { fillInGlobals } from './globals.js'
import { iceConfiguration } from './ice-servers.js'
import { checkedListening } from './listening.js'
import { loadModelTools } from './load-model-tools.js'
import { clientFolder, servePage } from './page.js'
import { choosePorts, reachableHosts } from './ports.js'
import { sourceOf } from './proxy.js'
import { Published } from './published.js'
import { serverFromFiles } from './tls-files.js'
import { nodeDialler, openSocket } from './websocket-dialler.js'
import { withDialler } from '../../net/patches/websockets-dial.js'
import { webSocketsWithPage } from '../../net/patches/websockets.js'
import { candidatesAfterAnswer } from '../../net/patches/webrtc-candidates.js'
import { withSafeClose } from '../../net/patches/webrtc-direct.js'
import { createWebRtcCertificate, pageCertificate } from './certificates.js'
import { loadWebRtc } from './webrtc.js'

/** `base` is the path of the public URL. */
type PageServer = (base: string | undefined, invite: () => string | undefined) => RequestListener

export const nodePlatformServing = (serve: PageServer): Platform => ({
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
    const listening = checkedListening(settings)
    const { host, port, servePage: hasPage = true, https, publicUrl, tls, trustProxy } = listening
    const ownServer = tls && publicUrl && serverFromFiles(tls, hostIn(publicUrl))
    fillInGlobals()
    const webRtc = await loadWebRtc()
    const certificate = kept.certificate ?? (webRtc && (await createWebRtcCertificate()))
    const ports = await choosePorts(host, port, kept.ports)
    const hosts = reachableHosts(host)
    const published = new Published(listening, ports, webRtc && certificate?.certhash)
    const forPage = https ? await pageCertificate(kept.pageCertificate, [hostIn(published.url), ...hosts]) : undefined
    const proxy = { isExpected: publicUrl !== undefined, trusted: trustProxy }

    const webSockets = webSocketsWithPage({
      page: hasPage ? serve(publicUrl?.pathname, invite) : (_, response) => void response.writeHead(404).end(),
      secure: forPage ? () => createServer({ key: forPage.privateKey, cert: forPage.pem }) : ownServer,
      sourceOf: request => sourceOf(request, proxy)
    })
    const transports: Endpoint['libp2p']['transports'] = [tcp(), withDialler(webSockets, nodeDialler)]
    const rtcConfiguration = (): RTCConfiguration => iceConfiguration(settings.host, settings.ice())
    if (webRtc) {
      // For its warning, which should come at the start.
      rtcConfiguration()
      transports.push(
        webRtc.webRTC({ rtcConfiguration }),
        withSafeClose(webRtc.webRTCDirect({ rtcConfiguration, certificate }))
      )
    }
    return {
      libp2p: { transports, services: { candidatesAfterAnswer } },
      listen: published.listen,
      get addresses() {
        return published.addresses
      },
      dials: ['tcp', 'secure-websockets', 'websockets'],
      isHarmless: address => nameOf(address) !== undefined,
      get page() {
        return hasPage ? published.url.href : undefined
      },
      maintain: changed => published.maintain(changed),
      // node-datachannel gives up after 40 s, and has room for only 30 candidates.
      webRtc: webRtc && {
        create: () => new webRtc.RTCPeerConnection(rtcConfiguration()) as RTCPeerConnection,
        reofferMs: 30_000
      },
      openSocket,
      keep: { ports, certificate, pageCertificate: forPage ?? kept.pageCertificate }
    }
  }
})

export const nodePlatform = nodePlatformServing((base, invite) => servePage(clientFolder(), invite, base))
