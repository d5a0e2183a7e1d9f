// How a test's browser gets past a certificate: it trusts one key, for a host that plays a properly certified one, or
// it clicks through the warning.
import { createHash } from 'node:crypto'
import type { Page } from 'playwright-core'
import { createKeys, createPageCertificate } from '../../../src/platform/node/certificates.js'

const keys = await createKeys()
const publicKey = new Uint8Array(await crypto.subtle.exportKey('spki', keys.publicKey))

/** Chromium's flag. It goes on warning of every other key. */
export const TRUST_TEST_KEY = `--ignore-certificate-errors-spki-list=${createHash('sha256').update(publicKey).digest('base64')}`

export async function trustedCertificate(host: string): Promise<{ key: string; cert: string }> {
  const { privateKey, pem } = await createPageCertificate([host], keys)
  return { key: privateKey, cert: pem }
}

/** Opens a link whose certificate has an unknown issuer, and clicks through Chromium's warning as a visitor does. */
export async function proceedTo(page: Page, url: string): Promise<void> {
  const outcome = await page.goto(url).then(() => 'no warning', String)
  if (!outcome.includes('ERR_CERT_AUTHORITY_INVALID')) throw new Error(`not the warning that was due: ${outcome}`)
  await page.click('#details-button')
  await page.click('#proceed-link')
  await page.waitForURL(({ protocol }) => protocol === 'https:')
}
