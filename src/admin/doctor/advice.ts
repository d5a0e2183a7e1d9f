// What the findings mean, and what to do about them.
import { isPublic } from '../../net/node/reach.js'
import { isLoopback } from '../../platform/node/ports.js'
import type { Findings } from './examine.js'

type Verdict = 'this-machine' | 'local-network' | 'behind-nat' | 'blocked' | 'unannounced' | 'untested' | 'reachable'

function verdictOn({ hosts, announce, joining, servers }: Findings): Verdict {
  if (hosts.every(isLoopback)) return 'this-machine'
  const told = [announce, ...hosts]
  const outside = [joining?.host, ...servers.map(({ seen }) => seen?.split(':')[0])].find(
    host => host && isPublic(host)
  )
  const isCalledFromOutside = outside !== undefined && joining?.host === outside
  if (isCalledFromOutside && joining.isReached) return told.includes(outside) ? 'reachable' : 'unannounced'
  if (outside && !told.includes(outside)) return 'behind-nat'
  if (joining?.isReached === false) return 'blocked'
  return told.some(host => host && isPublic(host)) ? 'untested' : 'local-network'
}

function aboutPunching({ servers }: Findings): string {
  const seen = servers.flatMap(({ seen }) => seen ?? [])
  if (seen.length === 0)
    return 'For direct links to others behind NAT, name a STUN server: --ice-server stun:HOST:PORT.'
  if (new Set(seen).size > 1)
    return 'Your NAT gives each destination another port, so it cannot be punched: add --ice-server turn:USER:PASSWORD@HOST:PORT.'
  if (seen.length === 1)
    return 'To learn whether your NAT can be punched, name a second STUN server at another address.'
  return 'Your NAT keeps one port for all destinations, so WebRTC can punch through it.'
}

type Advice = { verdict: Verdict; lines: string[] }

function aboutPublicUrl({ url, failure }: NonNullable<Findings['publicUrl']>): Advice {
  return failure
    ? { verdict: 'blocked', lines: [`${url} does not lead to this peer.`, failure] }
    : {
        verdict: 'untested',
        lines: [`${url} leads to this peer from here, and from outside unless a firewall stops it.`]
      }
}

function aboutAddresses(findings: Findings): Advice {
  const { hosts, port, joining, servers } = findings
  const verdict = verdictOn(findings)
  const outside = joining?.host ?? servers.find(({ seen }) => seen)?.seen?.split(':')[0]
  const toTest = 'To test from outside, add --join with the invite of a peer on the internet.'
  const advice: Record<Verdict, string[]> = {
    'this-machine': ['Only programs on this machine can reach you.', 'To let others in, add --host 0.0.0.0.'],
    'local-network': [
      `Devices on your local network can reach you at ${hosts.join(' or ')}, unless a firewall stops them.`,
      toTest
    ],
    'behind-nat': [
      `You are behind NAT, at ${outside}. You can join worlds, but nobody outside can use your invites.`,
      aboutPunching(findings),
      `To give invites, try --upnp; or forward port ${port} for TCP and UDP to ${hosts[0]}, and add --port ${port} --announce ${outside}.`
    ],
    blocked: [
      `The invite's peer could not dial you at ${outside}, port ${port}.`,
      `Open or forward port ${port} for TCP and UDP, and keep to it with --port ${port}.`
    ],
    unannounced: [
      `Others can reach you at ${outside}, but your invites do not say so.`,
      `Add --port ${port} --announce ${outside}.`
    ],
    untested: ['You have a public address, so others can reach you unless a firewall stops them.', toTest],
    reachable: [`Others can reach you: the invite's peer dialled ${outside}, port ${port}. Open that port for UDP too.`]
  }
  return { verdict, lines: advice[verdict] }
}

export function adviceFor(findings: Findings): Advice {
  const { hasWebRtc, joining, publicUrl, servers } = findings
  const { verdict, lines } = publicUrl ? aboutPublicUrl(publicUrl) : aboutAddresses(findings)
  const troubles = [
    joining?.failure && `Joining failed. ${joining.failure}`,
    joining && !joining.failure && !joining.host && "The invite's peer would not dial back; try again in a minute.",
    ...servers.map(
      ({ url, seen }) => !seen && `${url} does not answer: check its address, and that UDP may leave your network.`
    ),
    !hasWebRtc &&
      'WebRTC did not load, so pages on a static host and peers behind NAT cannot link to you. Reinstall with optional dependencies.'
  ]
  return { verdict, lines: [...lines, ...troubles.filter(line => typeof line === 'string')] }
}
