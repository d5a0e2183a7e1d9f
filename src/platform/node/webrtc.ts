// WebRTC in Node rests on a native binary that some systems lack, so it is loaded late and may be absent.
import { createHash, KeyObject, randomBytes } from 'node:crypto'
import type * as WebRtc from '@libp2p/webrtc'
import type { Certificate } from '../../storage/store.js'

let loading: Promise<typeof WebRtc | undefined> | undefined

export function loadWebRtc(): Promise<typeof WebRtc | undefined> {
  loading ??= import('@libp2p/webrtc').catch((error: unknown) => {
    const why = error instanceof Error ? error.message.split('\n')[0] : String(error)
    process.emitWarning(`Vorld runs without WebRTC, since node-datachannel did not load (${why}).`)
    return undefined
  })
  return loading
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
