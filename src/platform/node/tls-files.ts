// A certificate of the user's own, which is read again when its files are renewed.
import { X509Certificate } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { createServer, type Server } from 'node:https'
import { isIP } from 'node:net'
import { createSecureContext } from 'node:tls'
import { VorldError } from '../../api/errors.js'

const CHECK_MS = 2000
const MAX_BYTES = 1 << 20

type Pair = Record<'cert' | 'key', string>

function readText(file: string): string {
  try {
    const info = statSync(file)
    if (info.isFile() && info.size <= MAX_BYTES) return readFileSync(file, 'utf8')
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException
    throw new VorldError('bad-option', `The TLS file ${file} cannot be read (${code}).`, { cause })
  }
  throw new VorldError('bad-option', `${file} is no PEM file of at most 1 MiB.`)
}

const read = ({ cert, key }: Pair): Pair => ({ cert: readText(cert), key: readText(key) })

function checked(pair: Pair, files: Pair, host: string): Pair {
  let leaf: X509Certificate
  try {
    createSecureContext(pair)
    leaf = new X509Certificate(pair.cert)
  } catch (cause) {
    const { reason = 'unreadable' } = cause as { reason?: string }
    const message = `${files.cert} and ${files.key} must hold a certificate and its unencrypted key, in PEM (${reason}).`
    throw new VorldError('bad-option', message, { cause })
  }
  if (pair.key === '') throw new VorldError('bad-option', `${files.key} is empty.`)
  if (!(isIP(host) ? leaf.checkIP(host) : leaf.checkHost(host)))
    throw new VorldError('bad-option', `The certificate in ${files.cert} is not for ${host}.`)
  if (Date.parse(leaf.validTo) < Date.now())
    throw new VorldError('bad-option', `The certificate in ${files.cert} expired on ${leaf.validTo}.`)
  return pair
}

/** Throws if the files do not certify `host`. The result makes a server that follows them until it is closed. */
export function serverFromFiles(files: Pair, host: string): () => Server {
  let current = checked(read(files), files, host)
  return () => {
    const server = createServer(current)
    let [complaint, repeats] = ['', 0]
    // Polled, since a renewal often swaps a link or a whole folder, which a watcher of the file would miss.
    const timer = setInterval(() => {
      try {
        const pair = read(files)
        if (pair.cert !== current.cert || pair.key !== current.key)
          server.setSecureContext((current = checked(pair, files, host)))
        complaint = ''
      } catch (error) {
        const { message } = error as Error
        repeats = message === complaint ? repeats + 1 : 0
        complaint = message
        // A renewal may be caught between its two files, so a fault is told only once it has lasted.
        if (repeats === 1) console.warn(`${message} The earlier certificate stays in use.`)
      }
    }, CHECK_MS).unref()
    return server.on('close', () => clearInterval(timer))
  }
}
