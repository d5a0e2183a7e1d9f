// Starts a peer as the user would, and sees what can reach it. Nothing is contacted that the flags do not name.
import type { EnterOptions } from '../../api/types.js'
import { enterSteered } from '../../peer/enter.js'
import { checkedOptions } from '../../peer/entry/options.js'
import { VorldError } from '../../api/errors.js'
import { askDialBack, type DialBack } from '../../net/entry/dial-back.js'
import { isOverUdp } from '../../net/node/ice-servers.js'
import { transportOf } from '../../net/node/addresses.js'
import { hostOf } from '../../net/node/reach.js'
import { nodePlatform } from '../../platform/node/platform.js'
import { reachableHosts } from '../../platform/node/ports.js'
import { loadWebRtc } from '../../platform/node/webrtc.js'
import { tryPublicUrl } from './public-url.js'
import { askStun } from './stun.js'

export interface Findings {
  hasWebRtc: boolean
  /** This machine's own addresses that the peer listens on. */
  hosts: string[]
  port: number
  announce?: string
  /** With a public URL: why it does not lead to the peer, if it does not. */
  publicUrl?: { url: string; failure?: string }
  /** With an invite: why joining failed, or what its peer said. */
  joining?: { failure?: string } & Partial<DialBack>
  /** The STUN and TURN servers that take UDP, and the address that each saw. */
  servers: Array<{ url: string; seen: string | null }>
}

export async function examine(options: EnterOptions): Promise<Findings> {
  const { invite, iceServers, host = '127.0.0.1' } = checkedOptions(options)
  const urls = iceServers.map(({ urls }) => String(urls)).filter(isOverUdp)
  const seen = await askStun(urls)
  let joining: Findings['joining']
  const entered = await enterSteered({ ...options, name: 'doctor' }, nodePlatform).catch((error: unknown) => {
    if (!(error instanceof VorldError) || error.code !== 'unreachable') throw error
    joining = { failure: error.message }
    return enterSteered({ ...options, invite: undefined }, nodePlatform)
  })
  const { peer, node } = entered
  try {
    // The forwarded address comes first, if there is one.
    const web = node.getMultiaddrs().find(address => transportOf(address) === 'websockets')!
    const [first, port] = [hostOf(web)!, Number(web.getComponents()[1].value)]
    const hosts = reachableHosts(host)
    const announce = hosts.includes(first) ? options.announce : first
    for (const contact of invite?.contacts ?? []) joining ??= await askDialBack(node, contact, port)
    if (invite) joining ??= {}
    const servers = urls.map((url, index) => ({ url, seen: seen[index] }))
    return {
      hasWebRtc: (await loadWebRtc()) !== undefined,
      hosts,
      port,
      announce,
      publicUrl:
        options.publicUrl === undefined ? undefined : { url: options.publicUrl, failure: await tryPublicUrl(entered) },
      joining,
      servers
    }
  } finally {
    await peer.leave()
  }
}
