// One file of a site, from a host that may stall or never stop sending.
import { VorldError } from '../../api/errors.js'

const STALL_MS = 8000

interface Request {
  maxBytes: number
  signal: AbortSignal
  cache: RequestCache
}

/** Undefined if the host has no such file. A longer one is cut off, and so fails its check. */
export async function download(url: URL, { maxBytes, signal, cache }: Request): Promise<Uint8Array | undefined> {
  const stop = new AbortController()
  const watch = (): ReturnType<typeof setTimeout> => setTimeout(() => stop.abort(), STALL_MS)
  let timer = watch()
  try {
    const response = await fetch(url, { cache, signal: AbortSignal.any([signal, stop.signal]) })
    // Some hosts answer any path with their page.
    if (response.status === 404 || (response.ok && response.headers.get('content-type')?.includes('html')))
      return undefined
    if (!response.ok) throw new VorldError('unreachable', `${url.href} cannot be fetched: status ${response.status}.`)
    const reader = response.body!.getReader()
    const chunks: Uint8Array[] = []
    for (let size = 0; size <= maxBytes;) {
      const { value } = await reader.read()
      if (!value) break
      clearTimeout(timer)
      timer = watch()
      chunks.push(value)
      size += value.length
    }
    return new Uint8Array(await new Blob(chunks as BlobPart[]).arrayBuffer())
  } catch (cause) {
    signal.throwIfAborted()
    if (cause instanceof VorldError) throw cause
    throw new VorldError('unreachable', `${url.href} cannot be fetched: its host does not answer.`, { cause })
  } finally {
    clearTimeout(timer)
    stop.abort()
  }
}
