// From the flags of `vorld sip` to its gateway's settings.
import type { BlockList } from 'node:net'
import type { URI } from 'sip.js/lib/core/index.js'
import type { Place } from '../../../src/gateways/sip/avatar/places.js'
import type { LineSettings } from '../../../src/gateways/sip/gateway.js'
import { uriOf } from '../../../src/gateways/sip/phone/addresses.js'
import type { Account } from '../../../src/gateways/sip/phone/agent.js'
import { pairsIn, type PortRange } from '../../../src/gateways/sip/phone/rtp-ports.js'
import { isLoopback } from '../../../src/platform/node/ports.js'
import type { PeerFlags } from '../../peer/flags.js'
import { UsageError } from '../../terminal/usage-error.js'

const ANYWHERE = '0.0.0.0'

export interface SipFlags extends PeerFlags {
  sipPort?: number
  sipHost?: string
  sipAnnounce?: string
  rtpPorts?: PortRange
  acceptFrom?: BlockList
  register?: string
  authUser?: string
  allow?: string[]
  call?: string[]
  place?: Place[]
  maxCalls?: number
  silence?: number
  showNumbers?: boolean
}

function refuse(problem: string): never {
  throw new UsageError(problem)
}

/** The address is not repeated in the error, since it may hold a password. */
function accountOf({ register, authUser }: SipFlags): Account | undefined {
  if (register === undefined) return authUser ? refuse('--auth-user needs --register') : undefined
  const uri =
    uriOf(register) ?? refuse('--register must be USER@HOST[:PORT], over UDP; a password goes in VORLD_SIP_PASSWORD')
  return { uri, login: authUser ?? uri.user!, password: process.env.VORLD_SIP_PASSWORD }
}

function entryOf(text: string, pbx: URI | undefined): [name: string, target: URI] {
  const [, name, number] =
    /^([\p{L}\p{N}](?:[\p{L}\p{M}\p{N} _-]{0,30}[\p{L}\p{M}\p{N}])?)=(.+)$/u.exec(text) ??
    refuse('--allow must be NAME=NUMBER or NAME=USER@HOST[:PORT], with a name of up to 32 letters, digits and spaces')
  if (number.includes('@'))
    return [name, uriOf(number) ?? refuse(`--allow ${name} must have USER@HOST[:PORT], over UDP`)]
  if (!/^[\w+*#.-]+$/.test(number)) refuse(`--allow ${name} must have a number with no spaces or brackets`)
  const target = pbx?.clone() ?? refuse(`--allow ${name} has only a number, which needs --register`)
  target.user = number
  return [name, target]
}

export function settingsOf(flags: SipFlags): LineSettings {
  const { sipHost: host = '127.0.0.1', sipAnnounce: announced = host, acceptFrom, call: calls = [] } = flags
  const { sipPort: port = 5060, rtpPorts = [49_152, 65_535], maxCalls = 32, silence = 30 } = flags
  const account = accountOf(flags)
  const entries = (flags.allow ?? []).map(text => entryOf(text, account?.uri))
  const allowed = new Map(entries)
  const stranger = calls.find(name => !allowed.has(name))
  if (new Set(entries.map(([name]) => name.toLowerCase())).size < entries.length) refuse('--allow has a name twice')
  if (stranger !== undefined) refuse(`--call ${stranger} needs --allow ${stranger}=NUMBER`)
  if (announced === ANYWHERE)
    refuse(`--sip-host ${ANYWHERE} needs --sip-announce, the address at which phones reach it`)
  if (pairsIn(rtpPorts) < maxCalls)
    refuse(`--rtp-ports needs ${2 * maxCalls} ports from an even one, or lower --max-calls`)
  if (!isLoopback(host) && !account && !acceptFrom && allowed.size === 0)
    refuse('with --sip-host, say who may call: --register, or --accept-from (0.0.0.0/0 for anyone)')
  return {
    host,
    port,
    announced,
    rtpPorts,
    maxCalls,
    account,
    allowed,
    calls,
    silenceMs: 1000 * silence,
    showsNumbers: flags.showNumbers === true,
    isWelcome: caller => acceptFrom?.check(caller) ?? (isLoopback(host) && !account)
  }
}
