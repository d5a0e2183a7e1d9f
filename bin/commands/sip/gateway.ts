import { randomUUID } from 'node:crypto'
import type { Ice } from '../../../src/gateways/sip/avatar/lines.js'
import type { Place } from '../../../src/gateways/sip/avatar/places.js'
import { textOf } from '../../../src/gateways/udp.js'
import { exportIdentity, iceServerOf, type EnterOptions } from '../../../src/index.js'
import type { Entered } from '../../../src/peer/enter.js'
import { iceConfiguration } from '../../../src/platform/node/ice-servers.js'
import { reachableHosts } from '../../../src/platform/node/ports.js'
import { loadWebRtc } from '../../../src/platform/node/webrtc.js'
import { placesOf } from '../../bots/guide.js'
import { direct } from '../../bots/run.js'
import { say } from '../../bots/talk.js'
import { toEnterOptions } from '../../peer/flags.js'
import { runPeer } from '../../peer/run.js'
import { messageOf, warn } from '../../terminal/printable.js'
import { settingsOf, type SipFlags } from './settings.js'

/** As for the peer's own links. */
function iceOf({ host, announce, iceServers: own = [] }: EnterOptions, { peer, reach }: Entered): Ice {
  const servers = [...own, ...peer.network.iceServers].map(iceServerOf)
  const { iceServers = [], bindAddress } = iceConfiguration(host, { iceServers: servers, isOutward: reach.isOutward })
  const urls = iceServers.map(({ urls, username, credential }) =>
    username ? String(urls).replace(':', `:${username}:${credential}@`) : String(urls)
  )
  const ownHost = announce ?? bindAddress ?? reachableHosts(host ?? '0.0.0.0')[0]
  return { configuration: { iceServers: urls, ...(bindAddress && { bindAddress }) }, ownHost }
}

export async function runGateway(flags: SipFlags): Promise<void> {
  // Physics would take the time that sound needs.
  const options = { ...toEnterOptions({ name: 'Telephone', ...flags, avatar: false }), shed: !flags.carry }
  const settings = settingsOf(flags)
  if (!(await loadWebRtc())) throw new Error("callers' voices need WebRTC, from the package node-datachannel")
  const gateway = await (await import('../../../src/gateways/sip/gateway.js')).openGateway(settings, warn)

  async function serve(entered: Entered, tell: (text: string) => void, signal: AbortSignal): Promise<void> {
    const [{ peer }, { data, host, iceServers }] = [entered, options]
    const start: Place = ['the start', peer.avatar.position]
    const places = (): Place[] => [start, ...(flags.place ?? placesOf(peer))]
    const secret = data === undefined ? randomUUID() : await exportIdentity(data)
    if (signal.aborted) return
    signal.addEventListener('abort', () => void gateway.close())
    const serving = gateway.serve(peer, {
      places,
      entrance: { host, iceServers, secret, invite: () => direct(peer.invite) },
      ice: () => iceOf(options, entered),
      say: text => say(peer, text),
      tell
    })
    const keys = places().map(([name], number) => `${number} ${name}`)
    tell(`listening on ${textOf(gateway.address)}. Keys: ${keys.join(', ')}, * mutes.`)
    await serving
  }

  await runPeer(options, flags, (entered, tell, signal) => {
    serve(entered, text => tell(`SIP: ${text}`), signal).catch((error: unknown) => warn(messageOf(error)))
  }).finally(() => gateway.close())
}
