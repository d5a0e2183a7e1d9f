/**
 * The STUN and TURN servers that a page's query names. Each URL stands as it is, or is percent-encoded whole.
 * `URLSearchParams` alone would turn a password's `+` into a space, and decode its escapes a first time.
 */
export function iceServersIn(search: string): string[] {
  return [...search.matchAll(/[?&]ice=([^&]*)/g)].map(([, url]) =>
    /^\w+:/.test(url) ? url : new URLSearchParams(`ice=${url.replaceAll('+', '%2B')}`).get('ice')!
  )
}
