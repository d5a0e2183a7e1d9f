// WebRTC in Node rests on a native binary that some systems lack, so it is loaded late and may be absent.
import { createHash, KeyObject, randomBytes } from 'node:crypto'
import type * as WebRtc from '@libp2p/webrtc'
import type { Certificate } from '../../storage/store.js'
import { ignore } from '../../async/signals.js'
import type { StunRequest } from '../../net/patches/ice-listener-thread.js'
import { listenForStun } from '../../net/patches/ice-listener.js'

let loading: Promise<typeof WebRtc | undefined> | undefined

export function loadWebRtc(): Promise<typeof WebRtc | undefined> {
  loading ??= import('@libp2p/webrtc').catch((error: unknown) => {
    const why = error instanceof Error ? error.message.split('\n')[0] : String(error)
    process.emitWarning(`Vorld runs without WebRTC, since node-datachannel did not load (${why}).`)
    return undefined
  })
  return loading
}

/** The private part of a WebRTC-direct listener. */
interface DirectListener {
  shutdownController: AbortController
  startUDPMuxServer(host: string, port: number, family: 4 | 6): object
  incomingConnection(ufrag: string, host: string, port: number, signal: AbortSignal): Promise<void>
}

/** Makes the transport listen through `listenForStun`, whose ports are safe to close. */
export function withSafeClose(create: ReturnType<typeof WebRtc.webRTCDirect>): typeof create {
  return components => {
    const transport = create(components)
    const createListener = transport.createListener.bind(transport)
    transport.createListener = options => {
      const listener = createListener(options)
      const inner = listener as unknown as DirectListener
      const answer = ({ ufrag, host, port }: StunRequest): void => {
        const signal = components.upgrader.createInboundAbortSignal(inner.shutdownController.signal)
        void inner
          .incomingConnection(ufrag, host, port, signal)
          .catch(ignore)
          .finally(() => signal.clear())
      }
      inner.startUDPMuxServer = (host, port, family) => ({
        peerId: components.peerId,
        owner: listener,
        port,
        isIPv4: family === 4,
        isIPv6: family === 6,
        server: listenForStun(host, port, answer)
      })
      return listener
    }
    return transport
  }
}

/** libp2p's own certificate lasts two weeks, and invites would end with it. Only its hash is ever checked. */
export async function createCertificate(): Promise<Certificate> {
  await import('reflect-metadata')
  const { X509CertificateGenerator } = await import('@peculiar/x509')
  const keys = await crypto.subtle.generateKey({ name: 'ECDSA', namedCurve: 'P-256' }, true, ['sign', 'verify'])
  const certificate = await X509CertificateGenerator.createSelfSigned(
    {
      serialNumber: `01${randomBytes(8).toString('hex')}`,
      name: 'CN=vorld',
      notBefore: new Date('2020-01-01'),
      notAfter: new Date('2120-01-01'),
      signingAlgorithm: { name: 'ECDSA', hash: 'SHA-256' },
      keys
    },
    crypto
  )
  const digest = createHash('sha256').update(new Uint8Array(certificate.rawData)).digest()
  return {
    privateKey: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString(),
    pem: certificate.toString('pem'),
    // A SHA-256 multihash in multibase.
    certhash: `u${Buffer.concat([Buffer.of(0x12, digest.length), digest]).toString('base64url')}`
  }
}
