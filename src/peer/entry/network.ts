// The network settings and the revision that a peer begins with: from its store, its invite, or its founder's option.
import type { Definition } from '../../identity/definition.js'
import type { Person } from '../../identity/keys.js'
import { iceServerOf } from '../../net/node/ice-servers.js'
import type { Reach } from '../../net/node/reach.js'
import { LatestDefinition } from '../../net/settings/definitions.js'
import { LatestSettings } from '../../net/settings/settings.js'
import type { Store } from '../../storage/store.js'
import type { Intent } from './intent.js'
import type { Settings } from './options.js'

interface StartingNetwork {
  latest: LatestSettings
  definitions: LatestDefinition
  /** The peer's own servers, and then the world's. */
  ice: () => { iceServers: RTCIceServer[]; isOutward: boolean }
  /** Throws if the invite or the option was not the founder's. */
  confirm(definition: Definition): void
}

export function settingsAtStart(
  intent: Intent,
  options: Pick<Settings, 'network' | 'iceServers'>,
  store: Pick<Store, 'keptOf'>,
  person: Person,
  reach: Pick<Reach, 'takeRelays' | 'isOutward'>,
  wallTime?: () => number
): StartingNetwork {
  const known = intent.kind === 'join' ? intent.fallback : intent.definition
  const invited = intent.kind === 'join' ? intent.invite.settings : undefined
  const latest = new LatestSettings(intent.kind === 'join' ? intent.invite.world : intent.definition.hash, wallTime)
  const definitions = new LatestDefinition(wallTime)
  const confirm = (definition: Definition): void => {
    latest.setFounder(definition.founder)
    for (const one of [definition, store.keptOf(intent.worldId).world]) if (one) definitions.adopt(one)
    if (options.network) latest.revise(person, options.network)
  }
  for (const { founder } of [known, invited].filter(one => one !== undefined)) latest.setFounder(founder)
  const brought = intent.kind === 'join' ? invited?.bytes : intent.network
  for (const bytes of [store.keptOf(intent.worldId).network, brought]) if (bytes) latest.take(bytes)
  if (known) confirm(known)
  reach.takeRelays(options.network?.rendezvous ?? [], 'user')
  reach.takeRelays(latest.current?.rendezvous ?? [], 'start')
  latest.onChange(() => reach.takeRelays(latest.current!.rendezvous, 'peer'))
  const ice: StartingNetwork['ice'] = () => ({
    iceServers: [...options.iceServers, ...(latest.current?.iceServers.map(iceServerOf) ?? [])],
    isOutward: reach.isOutward
  })
  return { latest, definitions, ice, confirm }
}
