// The options of `enterWorld`, checked before anything is opened.
import { MIN_UPLOAD_BUDGET } from '../../../overlay/index.js'
import type { EnterOptions, WorldOptions } from '../../api/types.js'
import {
  checkedVector,
  checkFunction,
  checkInteger,
  checkKeys,
  checkName,
  checkNumber,
  checkOutfit,
  checkText,
  checkSwitches,
  refuse
} from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import { iceServerOf } from '../../net/node/ice-servers.js'
import { checkedNetwork } from '../../net/settings/settings.js'
import { BUILT_IN } from '../../world/behaviours/built-in/index.js'
import { MIN_QUOTA_BYTES, type Behaviours } from '../../world/index.js'
import { MAX_QUOTA_BYTES } from '../../storage/limits.js'
import { checkedProps } from './props.js'
import { allBehaviours } from './behaviours.js'
import { decodeCode, type Code } from './code.js'
import { decodeInvite, type Invite } from './invite.js'
import { kindOfToken } from './tokens.js'
import { checkWorld } from './world-options.js'

export interface Settings extends Omit<EnterOptions, 'invite' | 'site' | 'iceServers'> {
  /** The folder. */
  site?: URL
  invite?: Invite
  /** The invite again, if it is a code. */
  code?: Code
  iceServers: RTCIceServer[]
}

const MAX_ICE_SERVERS = 8

/** For each option, in the order in which a message lists them. Those without a check are checked as they are converted. */
const CHECKS: Record<keyof EnterOptions, ((value: unknown) => void) | undefined> = {
  invite: value => typeof value === 'string' || refuse('The invite', 'text', value),
  site: value => checkText('The site', value),
  onAnswer: value => checkFunction('onAnswer', value),
  network: undefined,
  world: value => checkWorld(value as WorldOptions),
  name: checkName,
  outfit: checkOutfit,
  props: undefined,
  avatar: avatar => checkSwitches({ avatar }),
  at: undefined,
  data: value => checkText('The data option', value),
  host: value => checkText('The host', value),
  port: value => checkInteger('The port', value, 0, 65_535),
  servePage: servePage => checkSwitches({ servePage }),
  https: https => checkSwitches({ https }),
  announce: value => checkText('The announced address', value),
  upnp: upnp => checkSwitches({ upnp }),
  publicUrl: value => checkText('The public URL', value),
  tls: value => checkTls(value as Record<string, unknown>),
  trustProxy: value => checkText('The trusted proxy', value),
  iceServers: undefined,
  uploadBudget: value => checkNumber('The upload budget', value, MIN_UPLOAD_BUDGET, Infinity),
  behaviours: undefined,
  carry: carry => checkSwitches({ carry }),
  shed: shed => checkSwitches({ shed }),
  keep: keep => checkSwitches({ keep }),
  quota: value => checkInteger('The quota', value, MIN_QUOTA_BYTES, MAX_QUOTA_BYTES),
  signal: value => value instanceof AbortSignal || refuse('The signal', 'an AbortSignal', value)
}
const KEYS = Object.keys(CHECKS) as Array<keyof EnterOptions>

/** The result's `behaviours` include the built-in ones. */
export function checkedOptions(options: EnterOptions): Settings & { behaviours: Behaviours } {
  checkKeys('The options object', options, KEYS)
  const { invite = inviteIn(options.site), world, at, data, keep, iceServers = [] } = options
  if ((invite ?? options.site) !== undefined && world !== undefined) {
    throw new VorldError('bad-option', 'Give an invite or a site to join a world or a world to found one, not both.')
  }
  for (const key of KEYS) if (options[key] !== undefined) CHECKS[key]?.(options[key])
  if (keep && data === undefined) {
    throw new VorldError('bad-option', 'Keeping a whole world needs the data option, which says where.')
  }
  if (!Array.isArray(iceServers) || iceServers.length > MAX_ICE_SERVERS) {
    refuse('iceServers', `a list of at most ${MAX_ICE_SERVERS} URLs`, iceServers)
  }
  const code = invite !== undefined && kindOfToken(invite) === 'code' ? decodeCode(invite) : undefined
  if (code && !options.onAnswer) {
    throw new VorldError(
      'bad-option',
      'Entering with a code needs onAnswer, since its answer must go back to its maker.'
    )
  }
  const decoded = invite === undefined ? undefined : (code ?? decodeInvite(invite))
  // A link that leads to no peer may be a site's.
  const link = decoded?.contacts.length === 0 && /^https?:\S+#/i.test(invite!) ? invite : undefined
  const site = options.site ?? link
  return {
    ...options,
    code,
    props: options.props === undefined ? undefined : checkedProps(options.avatar, {}, options.props),
    invite: decoded,
    site: site === undefined ? undefined : folderOf(site),
    network: options.network === undefined ? undefined : checkedNetwork('The network option', options.network),
    at: at === undefined ? undefined : checkedVector('The starting position', at),
    iceServers: iceServers.map(iceServerOf),
    behaviours: allBehaviours(BUILT_IN, options.behaviours)
  }
}

/** A private site's link ends in its invite. */
function inviteIn(site: unknown): string | undefined {
  return typeof site === 'string' && site.includes('#') && kindOfToken(site) ? site : undefined
}

function folderOf(site: string): URL {
  const base = (globalThis as { location?: { href: string } }).location?.href
  const url = URL.canParse(site, base) ? new URL(site, base) : undefined
  if (!url || !/^https?:$/.test(url.protocol)) refuse('The site', 'an http: or https: URL', site.split('#')[0])
  return new URL(/(\/|\.html?|\/world\.json)$/i.test(url.pathname) ? '.' : `${url.origin}${url.pathname}/`, url)
}

function checkTls(tls: Record<string, unknown>): void {
  checkKeys('The tls option', tls, ['cert', 'key'])
  checkText("The certificate's file", tls.cert)
  checkText("The key's file", tls.key)
}
