import { Option, type Command } from 'commander'
import { MIN_UPLOAD_BUDGET } from '../../overlay/limits.js'
import type { EnterOptions, KeeperPolicy } from '../../src/api/types.js'
import {
  aoiMetres,
  choice,
  integerIn,
  ipAddress,
  metresPerSecond,
  notEmpty,
  paths,
  publicAddress,
  quotaBytes,
  worldPoint
} from '../terminal/flags.js'
import { UsageError } from '../terminal/usage-error.js'
import type { Extras } from './run.js'

/** Bots share one thread, and each links to every other. */
const MAX_BOTS = 32
const MAX_UPLOAD_BUDGET = 1_000_000_000

/** The flags that have the name and the meaning of an option of `enterWorld`. */
type Direct =
  'at' | 'name' | 'data' | 'host' | 'port' | 'https' | 'announce' | 'uploadBudget' | 'carry' | 'keep' | 'quota'

interface PublicFlags extends Pick<EnterOptions, 'upnp' | 'publicUrl' | 'trustProxy'> {
  tlsCert?: string
  tlsKey?: string
}

/** The flags by which a founder describes its world. */
export interface WorldFlags extends Pick<Extras, 'behaviours'> {
  world?: string
  aoi?: number
  maxSpeed?: number
  teleports?: boolean
  /** False with `--no-avatar`, else true. */
  avatar: boolean
  private?: boolean
  keepers?: KeeperPolicy
  rendezvous?: string[]
  worldIceServer?: string[]
}

export interface PeerFlags extends Pick<EnterOptions, Direct>, Extras, WorldFlags, PublicFlags {
  join?: string
  iceServer?: string[]
}

/** The library checks them. Commander's refusal would repeat the URL, password and all. */
const urls = (text: string, earlier: string[] = []): string[] => (text === 'none' ? earlier : [...earlier, text])

export function toWorldOptions(flags: WorldFlags & { data?: string }): Pick<EnterOptions, 'world' | 'network'> {
  const { world: scene, aoi, maxSpeed, teleports, data, rendezvous, worldIceServer: iceServers } = flags
  const wanted = { scene, aoi, maxSpeed, teleports, private: flags.private, keepers: flags.keepers }
  const founds = Object.values(wanted).some(value => value !== undefined)
  if ((aoi ?? flags.private ?? flags.keepers) !== undefined && scene === undefined && data !== undefined) {
    throw new UsageError(
      '--aoi, --private and --keepers describe a new world: add --world, or leave them out to reopen --data'
    )
  }
  return {
    world: founds ? wanted : undefined,
    network: rendezvous || iceServers ? { rendezvous, iceServers } : undefined
  }
}

export function addWorldFlags(command: Command): Command {
  return command
    .option(
      '--world <name|file>',
      'found a world from a scene file, or a built-in scene: ocean, snow, city, playground, empty; with --data, a changed file revises it',
      notEmpty
    )
    .option('--aoi <metres>', "the new world's radius of interest (default: 100)", aoiMetres)
    .option('--max-speed <m/s>', "as founder, the world's speed limit (default: 20)", metresPerSecond)
    .option('--teleports', 'as founder, let avatars jump (default in a new world)')
    .option('--no-teleports', 'as founder, hold avatars to the speed limit, with no jumps')
    .option('--private', 'the new world admits only its members, and those whom they invite')
    .addOption(
      choice('--keepers <who>', "who may vote in the new world's ledger (default: named with --data, else anyone)", [
        'named',
        'anyone'
      ])
    )
    .option('--behaviours <module>', 'a JavaScript or TypeScript file of your own behaviours; may be repeated', paths)
    .option(
      '--rendezvous <url>',
      "as founder, name a Nostr relay where newcomers find peers; may be repeated, or 'none'",
      urls
    )
    .option(
      '--world-ice-server <url>',
      "as founder, name a STUN or TURN server for all peers; may be repeated, or 'none'",
      urls
    )
}

function publicOptions({ upnp, publicUrl, trustProxy, tlsCert: cert, tlsKey: key }: PublicFlags): EnterOptions {
  if (!cert !== !key) throw new UsageError('--tls-cert and --tls-key go together')
  return { upnp, publicUrl, trustProxy, tls: cert && key ? { cert, key } : undefined }
}

export function toEnterOptions(flags: PeerFlags): EnterOptions {
  const { join, at, name, data, host, port, uploadBudget, carry } = flags
  if (flags.watch && flags.world === undefined && !flags.behaviours)
    throw new UsageError('--watch needs files to watch: add --world FILE, or --behaviours')
  const { keep, quota, https, announce, iceServer: iceServers } = flags
  if (keep && data === undefined) throw new UsageError('--keep needs --data, a folder to keep the world in')
  return {
    ...publicOptions(flags),
    ...toWorldOptions(flags),
    ...(join && /^https?:[^#]*#?$/i.test(join) ? { site: join } : { invite: join }),
    at,
    name,
    avatar: flags.avatar ? undefined : false,
    data,
    host,
    port,
    https,
    announce,
    uploadBudget,
    carry,
    keep,
    quota,
    iceServers
  }
}

/** The flags that decide how a peer can be reached. */
export function addReachFlags(command: Command): Command {
  return command
    .option('--host <ip>', 'listen here, to be reachable from other machines (default: 127.0.0.1)', ipAddress)
    .option('--port <n>', 'the port of the page, WebSockets and WebRTC (default: a free one)', integerIn(0, 65_535))
    .option('--announce <ip>', 'the public address from which --port is forwarded here, for TCP and UDP', publicAddress)
    .option('--upnp', 'have the home router forward the port, and announce its address')
    .option('--public-url <url>', 'the https: URL that leads to --port, through a proxy or with --tls-cert', notEmpty)
    .option(
      '--tls-cert <file>',
      'a certificate chain for --public-url, in PEM; read again when it is renewed',
      notEmpty
    )
    .option('--tls-key <file>', "that certificate's key, in PEM", notEmpty)
    .option('--trust-proxy <ip>', 'believe X-Forwarded-For from the proxy at this address', notEmpty)
    .option('--ice-server <url>', 'a STUN or TURN server for WebRTC; may be repeated (default: none)', urls)
}

export function addPeerFlags(command: Command): Command {
  return addReachFlags(addWorldFlags(command))
    .addOption(
      new Option('--join <invite>', 'join by an invite, a link, a code or the address of a site')
        .argParser(notEmpty)
        .conflicts(['world', 'aoi', 'maxSpeed', 'teleports', 'private', 'keepers'])
    )
    .option('--at <x,y,z>', 'where the avatar appears, in metres; y is up', worldPoint)
    .option('--name <text>', "the avatar's display name")
    .option('--no-avatar', 'take part unseen: set off no trigger and collide with nothing, as a host may')
    .option('--data <dir>', 'keep identity, world and objects here; without --join or --world, reopen them', notEmpty)
    .option('--keep', 'store a copy of the whole world in --data, and not only a share')
    .option('--quota <MiB>', 'the most to store of the world (default: 128)', quotaBytes)
    .option(
      '--https',
      'serve the page over HTTPS, which other devices need for voice; each must accept the certificate'
    )
    .option(
      '--upload-budget <bytes/s>',
      'the most to send; distant avatars get fewer updates first',
      integerIn(MIN_UPLOAD_BUDGET, MAX_UPLOAD_BUDGET)
    )
    .option('--watch', 'on every save, revise the world from its scene files, and reload --behaviours')
    .option('--carry', 'volunteer to run the behaviours and physics of all that is near')
    .option('--bots <n>', 'add a flock of bots', integerIn(0, MAX_BOTS))
    .option('--guide', "add a bot who answers in chat, and leads visitors to the scene's places")
    .option('--trader', 'add a bot who gives visitors shells, and sells trinkets for them')
    .option('--rpc', 'speak JSON-RPC 2.0 on standard input and output, one message a line')
}
