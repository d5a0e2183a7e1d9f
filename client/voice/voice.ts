// Voice between nearby pages. It has a timer of its own, since a talk goes on while its tab is hidden.
import type { Avatar, Peer } from '../../src/browser.js'
import { looksOf } from '../avatar/looks.js'
import { metresBetween } from '../avatar/nearby.js'
import type { Surroundings } from '../objects/survey.js'
import type { Shuns } from '../people/block-list.js'
import type { Post } from '../people/messenger.js'
import { panOf } from '../sound/audio.js'
import { offerDevices } from './devices.js'
import { startHearing } from './incoming-calls.js'
import { startSpeaking } from './outgoing-calls.js'

const REVIEW_MS = 100

export interface Voice {
  counts: () => { sent: number; heard: number }
  isSpeaking: (id: string) => boolean
  videoOf: (id: string) => HTMLVideoElement | undefined
}

interface Parts {
  peer: Peer
  post: Post
  shuns: Shuns
  around: Pick<Surroundings, 'board'>
  iceServers: string[]
  isMuted: () => boolean
}

export function startVoice({ peer, post, shuns, around, iceServers, isMuted }: Parts): Voice {
  const devices = offerDevices()
  let inView: Avatar[] | undefined
  const others = (): Avatar[] => (inView ??= peer.look({ objects: false }).peers)
  const speaking = startSpeaking(post, devices, iceServers)
  const hearing = startHearing(post, iceServers, id => {
    const speaker = shuns.isSilenced(id) ? undefined : others().find(avatar => avatar.id === id)
    return speaker && { metres: metresBetween(speaker, peer.avatar), pan: panOf(speaker.position, around.board) }
  })

  setInterval(() => {
    inView = undefined
    const [self, isOn] = [peer.avatar, Object.keys(devices.tracks).length > 0]
    const listeners = isOn ? others().filter(avatar => looksOf(avatar).hears && !shuns.isBlocked(avatar.id)) : []
    speaking.review(listeners.map(avatar => ({ id: avatar.id, metres: metresBetween(avatar, self) })))
    hearing.review(isMuted())
    devices.level?.listen()
  }, REVIEW_MS)

  return {
    counts: () => ({ sent: speaking.count, heard: hearing.count }),
    isSpeaking: id => (id === peer.id ? (devices.level?.isSpeaking ?? false) : hearing.isSpeaking(id)),
    videoOf: id => (id !== peer.id ? hearing.videoOf(id) : devices.video?.videoWidth ? devices.video : undefined)
  }
}
