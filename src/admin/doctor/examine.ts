// Starts a peer as the user would, and sees what can reach it. Nothing is contacted that the flags do not name.
import type { EnterOptions } from '../../api/types.js'
import { enterSteered } from '../../peer/enter.js'
import { checkedOptions } from '../../peer/entry/options.js'
import { VorldError } from '../../api/errors.js'
import { askDialBack, type DialBack } from '../../net/entry/dial-back.js'
import { nodePlatform } from '../../platform/node/platform.js'
import { reachableHosts } from '../../platform/node/ports.js'
import { loadWebRtc } from '../../platform/node/webrtc.js'
import { askStun } from './stun.js'

export interface Findings {
  hasWebRtc: boolean
  /** This machine's own addresses that the peer listens on. */
  hosts: string[]
  port: number
  announce?: string
  /** With an invite: why joining failed, or what its peer said. */
  joining?: { failure?: string } & Partial<DialBack>
  /** The STUN and TURN servers that take UDP, and the address that each saw. */
  servers: Array<{ url: string; seen: string | null }>
}

export async function examine(options: EnterOptions): Promise<Findings> {
  const { invite, iceServers, host = '127.0.0.1', announce } = checkedOptions(options)
  const urls = iceServers
    .map(({ urls }) => String(urls))
    .filter(url => /^(stun|turn):/.test(url) && !url.endsWith('=tcp'))
  const seen = await askStun(urls)
  let joining: Findings['joining']
  const { peer, node } = await enterSteered({ ...options, name: 'doctor' }, nodePlatform).catch((error: unknown) => {
    if (!(error instanceof VorldError) || error.code !== 'unreachable') throw error
    joining = { failure: error.message }
    return enterSteered({ ...options, invite: undefined }, nodePlatform)
  })
  try {
    const port = Number(new URL(peer.url!).port || 80)
    for (const contact of invite?.contacts ?? []) joining ??= await askDialBack(node, contact, port)
    if (invite) joining ??= {}
    const servers = urls.map((url, index) => ({ url, seen: seen[index] }))
    const hasWebRtc = (await loadWebRtc()) !== undefined
    return { hasWebRtc, hosts: reachableHosts(host), port, announce, joining, servers }
  } finally {
    await peer.leave()
  }
}
