import { BlockList, isIPv4 } from 'node:net'
import { InvalidArgumentError, type Command } from 'commander'
import type { Place } from '../../src/gateways/sip/avatar/places.js'
import { addPeerFlags } from '../peer/flags.js'
import { integerIn, ipv4, notEmpty, numberIn, paths, rangeOf, worldPoint } from '../terminal/flags.js'
import type { SipFlags } from './sip/settings.js'

/** Callers share one thread, and each links to every other. */
const MAX_CALLS = 32

function place(text: string, earlier: Place[] = []): Place[] {
  const [, name, point] = /^(?:(.+)=)?(.*)$/s.exec(text)!
  return [...earlier, [name ?? point, worldPoint(point)]]
}

function subnet(text: string, hosts = new BlockList()): BlockList {
  const [, host = '', bits = '32'] = /^([\d.]+)(?:\/(\d+))?$/.exec(text) ?? []
  if (!isIPv4(host) || Number(bits) > 32)
    throw new InvalidArgumentError('It must be an IPv4 address, or a network such as 192.168.1.0/24.')
  hosts.addSubnet(host, Number(bits))
  return hosts
}

export function addSipCommand(program: Command): void {
  const sip = program
    .command('sip')
    .description('a telephone line: answer SIP calls, and make each caller an avatar at --at')
    .option('--sip-port <n>', 'the UDP port for SIP; 0 picks a free one (default: 5060)', integerIn(0, 65_535))
    .option('--sip-host <ip>', 'listen for SIP and RTP here (default: 127.0.0.1)', ipv4)
    .option('--sip-announce <ip>', 'the address at which phones reach those ports (default: --sip-host)', ipv4)
    .option(
      '--rtp-ports <low:high>',
      'UDP ports for sound, two a call (default: 49152:65535)',
      rangeOf(integerIn(1024, 65_535))
    )
    .option('--accept-from <ip[/bits]>', 'take calls from these addresses, beside the PBX; may be repeated', subnet)
    .option('--register <user@host[:port]>', 'register at this PBX, with the password in VORLD_SIP_PASSWORD', notEmpty)
    .option('--auth-user <name>', 'the name that goes with that password (default: the user)', notEmpty)
    .option(
      '--allow <name=number>',
      'let people say "call NAME" to ring this number at the PBX, or USER@HOST; may be repeated',
      paths
    )
    .option('--call <name>', 'ring this allowed name at the start; may be repeated', paths)
    .option(
      '--place <[name=]x,y,z>',
      "where the keys from 1 up lead; may be repeated (default: the scene's places)",
      place
    )
    .option('--max-calls <n>', 'further callers hear that it is busy (default: 32)', integerIn(1, MAX_CALLS))
    .option('--silence <s>', 'hang up on a phone that has sent nothing for this long (default: 30)', numberIn(1, 3600))
    .option('--show-numbers', "name callers' avatars after their numbers")
  addPeerFlags(sip).action(async (flags: SipFlags) => (await import('./sip/gateway.js')).runGateway(flags))
}
