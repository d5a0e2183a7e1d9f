// Says why nobody that an invite names could be reached, as far as the failures show it.
import { describe, hostIn, transportOf } from '../node/addresses.js'
import type { Attempt } from '../node/dial.js'
import { hostOf, isLocal } from '../node/reach.js'

const WAYS_ROUND = 'Open the link that the peer printed, or ask its owner to give it a public URL.'

function causeOf({ address, error }: Attempt): string | undefined {
  const { name, code = '', message } = (error ?? {}) as NodeJS.ErrnoException
  const place = describe(address)
  // The dial rewrites its own SDP, which Chrome is ceasing to allow.
  if (transportOf(address) === 'webrtc-direct' && name === 'InvalidModificationError')
    return `This browser does not allow WebRTC-direct, the only way from this page to the peer at ${place}. ${WAYS_ROUND}`
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) return `The certificate at ${place} is not accepted (${message}).`
  if (code === 'ENOTFOUND') return `The name in the invite's address ${place} is not known to DNS.`
  if (message?.startsWith('Unexpected server response'))
    return `The server at ${place} passes no WebSocket on to the invite's peer (${message}): the peer has left, or its proxy is set up wrongly.`
  return undefined
}

/** `page` is the page that dialled, in a browser. */
export function whyUnreachable(attempts: readonly Attempt[], page?: Pick<URL, 'hostname'>): string {
  if (attempts.length === 0) return 'The invite names no peer that can be dialled from here; ask for a new one.'
  const places = new Set(attempts.map(({ address }) => describe(address)))
  const isSilent = (attempt: Attempt): boolean => causeOf(attempt) === undefined
  // Where a way was open and led to nobody, a barred one beside it is not the cause.
  const open = attempts.filter(isSilent)
  const isBarred = ({ address }: Attempt): boolean => open.length === 0 || transportOf(address) !== 'webrtc-direct'
  const cause = attempts.filter(isBarred).map(causeOf).find(Boolean)
  if (cause) return cause

  const lines = [
    `The invite's peer is unreachable at ${[...places].join(', ')}: it has left, or the network is in the way.`
  ]
  const isPublicPage = page && page.hostname !== 'localhost' && !isLocal(hostIn(page))
  if (isPublicPage && open.some(({ address }) => isLocal(hostOf(address) ?? '')))
    lines.push(
      'A private address works only on its own network, and Chrome asks before a public page may reach one:',
      "allow local network access in this site's settings."
    )
  else if (open.every(({ address }) => transportOf(address) === 'webrtc-direct'))
    lines.push(`This page can reach it only by WebRTC-direct, which needs UDP. ${WAYS_ROUND}`)
  return lines.join(' ')
}
