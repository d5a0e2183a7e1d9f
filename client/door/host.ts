// The world that the page's own host offers, if any.

const FETCH_LIMIT_MS = 5000

/** A peer that serves this page also serves its invite. A static host answers with an error, or with the page. */
export async function inviteOfHost(): Promise<string> {
  try {
    const response = await fetch('./invite', { cache: 'no-store', signal: AbortSignal.timeout(FETCH_LIMIT_MS) })
    const text = (await response.text()).trim()
    return response.ok && /^[^\s<]+$/.test(text) ? text : ''
  } catch {
    return ''
  }
}
