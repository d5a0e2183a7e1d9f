// Which of a description's ICE candidates are kept.

const MAX_CANDIDATES = 16
const PRIVATE =
  /^(localhost$|0\.|10\.|127\.|169\.254\.|172\.(1[6-9]|2\d|3[01])\.|192\.168\.|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.|\[?(::|f[cde][\da-f]{2}:))|\.(local|lan|internal|test)$/i

export function withCandidates(sdp: string, isAllowed: (address: string) => boolean): string {
  let count = 0
  const isKept = (line: string): boolean =>
    !line.startsWith('a=candidate:') ||
    (/^\S+ \d+ udp /i.test(line) && isAllowed(line.split(' ')[4] ?? '') && ++count <= MAX_CANDIDATES)
  return sdp
    .split(/\r?\n|\r/)
    .filter(isKept)
    .join('\r\n')
}

/** A peer at a public host probes no private address that a stranger names. */
export function vetted(sdp: string, ownHost: string): string {
  const isPublic = (address: string): boolean => /^[\d.]+$|^[23][\da-f]{3}:/i.test(address) && !PRIVATE.test(address)
  return withCandidates(sdp, address => PRIVATE.test(ownHost) || !/[.:]/.test(ownHost) || isPublic(address))
}
