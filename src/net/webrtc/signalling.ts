// A libp2p connection from one offer and one answer, however they are carried. Each is signed by its peer's key, and
// holds the fingerprint of a DTLS certificate, so the connection needs no Noise.
import type { Connection } from '@libp2p/interface'
import { multiaddr } from '@multiformats/multiaddr'
import { bytesToHex, concatBytes, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { equalBytes, Malformed } from '../../../overlay/index.js'
import { ignore, sharedController, within } from '../../async/signals.js'
import { isSigned, KEY_BYTES, type Person } from '../../identity/keys.js'
import { BoundedMap } from '../../model/bounded-map.js'
import * as s from '../../wire/schema.js'
import { splitSigned } from '../../wire/signed.js'
import { peerIdOf } from '../node/addresses.js'
import type { Libp2pNode, WebRtc } from '../node/node.js'
import { muxing } from '../patches/yamux.js'
import { ChannelConnection } from './channel.js'
import { candidatesIn, describe, description, remoteCandidates, remoteDescription } from './description.js'
import { whyNoPath } from './no-path.js'

const ID_BYTES = 8
/** Beyond this, the oldest session that is not connected yet is given up. */
const MAX_SESSIONS = 32
const MAX_REMEMBERED = 1024
/** For STUN and TURN servers that do not answer; and for the other interfaces, once one has its candidates. */
const GATHER_MS = 2500
const STRAGGLER_MS = 150
/** From an answer to an open channel. */
export const CONNECT_MS = 12_000
/** Before the answerer's first checks. With those already in, node-datachannel may verify DTLS before it has the answer. */
const HEAD_START_MS = 400

const body = s.struct({ id: s.fixed(ID_BYTES), key: s.fixed(KEY_BYTES), description })
export type Signal = s.Of<typeof body>

export interface Session {
  /** For the other end. */
  signal: Uint8Array
  /** Rejects when its time is over. Nobody need wait for it. */
  connected: Promise<Connection>
}

export interface Accepted extends Pick<Session, 'connected'> {
  /** The likely cause, should it not connect. */
  obstacle: string
}

export class Signalling {
  private readonly attempts = new BoundedMap<string, () => void>(MAX_SESSIONS, abort => abort())
  /** By id, the offers that await an answer. */
  private readonly offers = new Map<string, { to?: Uint8Array; take: (answer: Signal) => Accepted }>()
  private readonly answered = new BoundedMap<string, true>(MAX_REMEMBERED)
  private readonly world: Uint8Array
  private readonly stopping = sharedController()

  /** `self` has the node's key. */
  constructor(
    private readonly node: Libp2pNode,
    private readonly self: Person,
    worldId: string,
    private readonly webRtc: WebRtc
  ) {
    this.world = utf8ToBytes(worldId)
    node.addEventListener('stop', () => this.stopping.abort())
  }

  /** It waits `lifetimeMs` for an answer, from `to` or else from anyone. */
  async offer(lifetimeMs: number, to?: Uint8Array): Promise<Session> {
    const [id, peerConnection] = [randomBytes(ID_BYTES), this.webRtc.create()]
    const { promise: answer, resolve } = Promise.withResolvers<Signal>()
    const wire = this.wireOn(peerConnection, 'outbound')
    const connected = this.attempt(id, wire, async signal => {
      const remote = await within(lifetimeMs, signal, () => answer).finally(() => this.offers.delete(bytesToHex(id)))
      await peerConnection.setRemoteDescription(remoteDescription('answer', remote.description))
      return this.connect(wire, remote, CONNECT_MS, signal)
    })
    const take = (remote: Signal): Accepted => {
      resolve(remote)
      const ends = [{ candidates: ownCandidates(peerConnection) }, remote.description]
      return { connected, obstacle: whyNoPath(serversOf(peerConnection), ends) }
    }
    this.offers.set(bytesToHex(id), { to, take })
    return { signal: await this.signalOf(id, wire, () => peerConnection.createOffer()), connected }
  }

  /** Throws `Malformed` for what is no signed offer in this world. */
  readOffer(bytes: Uint8Array): Signal {
    return this.read(bytes, new Uint8Array(0))
  }

  /** Throws `Malformed` for what is no signed answer to this peer. */
  readAnswer(bytes: Uint8Array): Signal {
    return this.read(bytes, this.self.key)
  }

  /** It waits `lifetimeMs` for the other end to take the answer. Undefined if the offer was answered before. */
  async answer(offer: Signal, lifetimeMs: number): Promise<Session | undefined> {
    if (this.answered.has(bytesToHex(offer.id))) return undefined
    this.answered.set(bytesToHex(offer.id), true)
    const peerConnection = this.webRtc.create()
    await peerConnection.setRemoteDescription(remoteDescription('offer', offer.description)).catch((error: unknown) => {
      peerConnection.close()
      throw error
    })
    const wire = this.wireOn(peerConnection, 'inbound')
    const connected = this.attempt(offer.id, wire, signal => this.connect(wire, offer, lifetimeMs, signal))
    return { signal: await this.signalOf(offer.id, wire, () => peerConnection.createAnswer(), offer.key), connected }
  }

  /** Undefined unless an offer of this peer awaits it. */
  accept(answer: Signal): Accepted | undefined {
    const offer = this.offers.get(bytesToHex(answer.id))
    if (!offer || (offer.to && !equalBytes(offer.to, answer.key))) return undefined
    this.offers.delete(bytesToHex(answer.id))
    return offer.take(answer)
  }

  private read(bytes: Uint8Array, to: Uint8Array): Signal {
    const { signed, signature } = splitSigned(bytes)
    const signal = s.decode(body, signed)
    if (!isSigned(signal.key, signature, 'signal', this.world, to, signed)) throw new Malformed('a wrong signature')
    return signal
  }

  private wireOn(peerConnection: RTCPeerConnection, direction: 'inbound' | 'outbound'): ChannelConnection {
    const log = this.node.logger.forComponent('vorld:webrtc')
    const wire = new ChannelConnection(peerConnection, { direction, log, remoteAddr: multiaddr('/webrtc') })
    wire.opened.catch(ignore)
    return wire
  }

  /** Whatever ends it early also frees the peer connection. */
  private attempt(
    id: Uint8Array,
    wire: ChannelConnection,
    work: (signal: AbortSignal) => Promise<Connection>
  ): Promise<Connection> {
    const controller = sharedController()
    const abort = (): void => controller.abort(new Error('given up'))
    this.attempts.set(bytesToHex(id), abort)
    this.stopping.signal.addEventListener('abort', abort)
    wire.addEventListener('close', abort)
    if (this.stopping.signal.aborted) abort()
    const connected = work(controller.signal).finally(() => {
      this.attempts.delete(bytesToHex(id))
      this.stopping.signal.removeEventListener('abort', abort)
    })
    connected.catch((error: Error) => wire.abort(error))
    return connected
  }

  private async signalOf(
    id: Uint8Array,
    wire: ChannelConnection,
    create: () => Promise<RTCSessionDescriptionInit>,
    to: Uint8Array = new Uint8Array(0)
  ): Promise<Uint8Array> {
    const { peerConnection } = wire
    try {
      await peerConnection.setLocalDescription(await create())
      await gathered(peerConnection)
      const local = describe(peerConnection.localDescription!.sdp)
      const signed = s.encode(body, { id, key: this.self.key, description: local })
      return concatBytes(signed, this.self.sign('signal', this.world, to, signed))
    } catch (error) {
      wire.abort(error as Error)
      throw error
    }
  }

  private async connect(wire: ChannelConnection, remote: Signal, ms: number, outer: AbortSignal): Promise<Connection> {
    let round = 0
    const addCandidates = (): void => {
      for (const candidate of remoteCandidates(remote.description, round++))
        wire.peerConnection.addIceCandidate(candidate).catch(ignore)
      timer = setTimeout(addCandidates, this.webRtc.reofferMs)
    }
    let timer = setTimeout(addCandidates, wire.direction === 'inbound' ? HEAD_START_MS : 0)
    await within(ms, outer, () => wire.opened).finally(() => clearTimeout(timer))

    const remotePeer = peerIdOf(remote.key)
    wire.remoteAddr = multiaddr(`/webrtc/p2p/${remotePeer.toString()}`)
    const options = { skipEncryption: true, remotePeer, muxerFactory: muxing(), signal: outer } as const
    const { upgrader } = this.node.services
    if (wire.direction === 'outbound') return upgrader.upgradeOutbound(wire, options)
    await upgrader.upgradeInbound(wire, options)
    return this.node.getConnections(remotePeer).at(-1)!
  }
}

const serversOf = (peerConnection: RTCPeerConnection): string[] =>
  peerConnection.getConfiguration().iceServers?.flatMap(({ urls }) => urls) ?? []

const ownCandidates = (peerConnection: RTCPeerConnection): Signal['description']['candidates'] =>
  candidatesIn(peerConnection.localDescription?.sdp ?? '')

/** There is only one signal each way, so it waits for the candidates that the servers give. */
function gathered(peerConnection: RTCPeerConnection): Promise<void> {
  const urls = serversOf(peerConnection)
  const best = urls.some(url => url.startsWith('turn')) ? 'relay' : urls.length > 0 ? 'srflx' : 'host'
  return within(GATHER_MS, undefined, signal => {
    const { promise, resolve } = Promise.withResolvers<void>()
    const check = (): void => {
      if (peerConnection.iceGatheringState === 'complete') resolve()
      else if (ownCandidates(peerConnection).some(({ type }) => type === best)) setTimeout(resolve, STRAGGLER_MS)
    }
    for (const name of ['icecandidate', 'icegatheringstatechange'])
      peerConnection.addEventListener(name, check, { signal })
    check()
    return promise
  }).catch(ignore)
}
