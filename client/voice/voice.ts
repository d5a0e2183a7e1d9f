// Voice between nearby pages. It has a timer of its own, since a talk goes on while its tab is hidden.
import type { Avatar, Peer } from '../../src/browser.js'
import { looksOf } from '../avatar/looks.js'
import { metresBetween } from '../avatar/nearby.js'
import type { Surroundings } from '../objects/surroundings.js'
import type { BlockList } from '../people/block-list.js'
import type { Messenger } from '../people/messenger.js'
import { panOf } from '../sound/audio.js'
import { setUpDevices } from './devices.js'
import { IncomingCalls } from './incoming-calls.js'
import { OutgoingCalls } from './outgoing-calls.js'

const REVIEW_MS = 100

interface Voice {
  counts: () => { sent: number; heard: number }
  isSpeaking: (id: string) => boolean
  videoOf: (id: string) => HTMLVideoElement | undefined
}

interface Parts {
  peer: Pick<Peer, 'id' | 'avatar' | 'look' | 'network'>
  messenger: Messenger
  blockList: BlockList
  around: Pick<Surroundings, 'board'>
  /** The page's own, beside the world's. */
  iceServers: string[]
  isMuted: () => boolean
}

export function startVoice({ peer, messenger, blockList, around, iceServers, isMuted }: Parts): Voice {
  const devices = setUpDevices()
  let inView: Avatar[] | undefined
  const others = (): Avatar[] => (inView ??= peer.look({ objects: false }).peers)
  const servers = (): string[] => [...iceServers, ...peer.network.iceServers]
  const outgoing = new OutgoingCalls(messenger, servers)
  const incoming = new IncomingCalls(messenger, servers, id => {
    const speaker = blockList.isSilenced(id) ? undefined : others().find(avatar => avatar.id === id)
    return speaker && { metres: metresBetween(speaker, peer.avatar), pan: panOf(speaker.position, around.board) }
  })

  setInterval(() => {
    inView = undefined
    const [self, isOn] = [peer.avatar, Object.keys(devices.tracks).length > 0]
    const listeners = isOn ? others().filter(avatar => looksOf(avatar).hears && !blockList.isBlocked(avatar.id)) : []
    const near = listeners.map(avatar => ({ id: avatar.id, metres: metresBetween(avatar, self) }))
    outgoing.review(near, devices.tracks)
    incoming.review(isMuted())
    devices.speech?.listen()
  }, REVIEW_MS)

  return {
    counts: () => ({ sent: outgoing.count, heard: incoming.count }),
    isSpeaking: id => (id === peer.id ? (devices.speech?.isSpeaking ?? false) : incoming.isSpeaking(id)),
    videoOf: id => (id !== peer.id ? incoming.videoOf(id) : devices.video?.videoWidth ? devices.video : undefined)
  }
}
