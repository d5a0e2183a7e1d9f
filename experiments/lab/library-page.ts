// The script of a blank page that has the library, and that notes what the lab will ask about.
import { enterWorld } from '../../src/browser.js'
import type { EnterOptions, Peer } from '../../src/index.js'

const connections: RTCPeerConnection[] = []
window.RTCPeerConnection = class extends RTCPeerConnection {
  constructor(configuration?: RTCConfiguration) {
    super(configuration)
    connections.push(this)
  }
}

const { promise: answer, resolve: onAnswer } = Promise.withResolvers<string>()

const lab = {
  peer: undefined as Peer | undefined,
  chat: [] as string[],
  answer,
  /** When it first saw another avatar. All of the lab's hosts have one clock. */
  metAt: 0,

  async enter(options: EnterOptions): Promise<void> {
    const peer = (lab.peer = await enterWorld({ ...options, onAnswer }))
    peer.on('enter', () => (lab.metAt ||= Date.now()))
    peer.on('chat', ({ text }) => lab.chat.push(text))
  },

  /** The types of the candidates that ICE chose for the latest connection, this end's first. */
  async route(): Promise<string[]> {
    const stats = await connections.findLast(({ connectionState }) => connectionState === 'connected')!.getStats()
    const byId = new Map<string, Record<string, string>>()
    stats.forEach(entry => byId.set(entry.id, entry))
    const transport = [...byId.values()].find(({ type }) => type === 'transport')
    const pair = byId.get(transport?.selectedCandidatePairId ?? '') ?? [...byId.values()].find(one => one.selected)!
    return [pair.localCandidateId, pair.remoteCandidateId].map(id => byId.get(id)!.candidateType)
  }
}

declare global {
  interface Window {
    lab: typeof lab
  }
}
window.lab = lab
