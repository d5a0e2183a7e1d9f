// The certificates that a peer signs for itself: one for WebRTC-direct, and one for its page.
import { createHash, KeyObject, randomBytes, X509Certificate } from 'node:crypto'
import { isIP } from 'node:net'
import type * as X509 from '@peculiar/x509'
import type { Certificate, Pem } from '../../storage/store.js'

const DAY_MS = 86_400_000
/** Browsers refuse a longer life than 398 days. */
const PAGE_DAYS = 390
const RENEWAL_DAYS = 30

type Terms = Pick<X509.X509CertificateCreateSelfSignedParams, 'notBefore' | 'notAfter' | 'extensions'>

export function createKeys(): Promise<CryptoKeyPair> {
  return crypto.subtle.generateKey({ name: 'ECDSA', namedCurve: 'P-256' }, true, ['sign', 'verify'])
}

async function selfSigned(keys: CryptoKeyPair, termsWith: (x509: typeof X509) => Terms): Promise<Pem> {
  await import('reflect-metadata')
  const x509 = await import('@peculiar/x509')
  const certificate = await x509.X509CertificateGenerator.createSelfSigned(
    {
      serialNumber: `01${randomBytes(8).toString('hex')}`,
      name: 'CN=vorld',
      signingAlgorithm: { name: 'ECDSA', hash: 'SHA-256' },
      keys,
      ...termsWith(x509)
    },
    crypto
  )
  return {
    privateKey: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString(),
    pem: certificate.toString('pem')
  }
}

/** libp2p's own certificate lasts two weeks, and invites would end with it. Only its hash is ever checked. */
export async function createWebRtcCertificate(): Promise<Certificate> {
  const terms = { notBefore: new Date('2020-01-01'), notAfter: new Date('2120-01-01') }
  const signed = await selfSigned(await createKeys(), () => terms)
  const digest = createHash('sha256').update(new X509Certificate(signed.pem).raw).digest()
  // A SHA-256 multihash in multibase.
  return { ...signed, certhash: `u${Buffer.concat([Buffer.of(0x12, digest.length), digest]).toString('base64url')}` }
}

/** Its only fault is its unknown issuer. Chromium lets a visitor proceed past that, but not past a malformed one. */
export async function createPageCertificate(hosts: readonly string[], keys?: CryptoKeyPair): Promise<Pem> {
  const names = hosts.map((value): X509.JsonGeneralName => ({ type: isIP(value) ? 'ip' : 'dns', value }))
  return selfSigned(keys ?? (await createKeys()), x509 => ({
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + PAGE_DAYS * DAY_MS),
    extensions: [
      new x509.SubjectAlternativeNameExtension(names),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth])
    ]
  }))
}

/** The kept one while it lasts, since browsers warn anew of each certificate. */
export async function pageCertificate(kept: Pem | undefined, hosts: readonly string[]): Promise<Pem> {
  const lasts = kept && Date.parse(new X509Certificate(kept.pem).validTo) > Date.now() + RENEWAL_DAYS * DAY_MS
  return lasts ? kept : createPageCertificate([...hosts, 'localhost'])
}
