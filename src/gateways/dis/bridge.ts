// Runs a gateway on a real peer and a real clock.
import type { Entered } from '../../peer/enter.js'
import { VorldError } from '../../api/errors.js'
import { MAX_CHAT_BYTES } from '../../peer/messages/envelope.js'
import { Gateway, TICK_MS, type GatewaySettings } from './gateway.js'
import type { Network } from './udp.js'

/** Until `signal` aborts, which must be before the peer leaves. */
export function bridge(entered: Entered, network: Network, settings: GatewaySettings, signal: AbortSignal): Gateway {
  const { peer, driver } = entered
  const gateway = new Gateway(
    {
      world: driver.world,
      land: peer,
      worldId: peer.world.id,
      peerId: peer.id,
      avatars: () => [{ ...peer.avatar, isUnseen: !entered.hasAvatar }, ...peer.look({ objects: false }).peers],
      send: network.send,
      chat(text) {
        const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MAX_CHAT_BYTES))
        try {
          peer.chat(text.slice(0, read))
          return true
        } catch (error) {
          if (error instanceof VorldError) return false
          throw error
        }
      }
    },
    settings
  )
  const timer = setInterval(() => driver.drive((_, now) => gateway.tick(now)), TICK_MS)
  const listeners = [
    network.listen(datagram => driver.drive((_, now) => gateway.receive(now, datagram))),
    peer.on('chat', ({ from, text }) => gateway.hearChat(driver.runtime.now(), from.id, text)),
    peer.on(
      'event',
      ({ object, data }) => object.props.incident && gateway.hearEvent(driver.runtime.now(), object.worldPosition, data)
    )
  ]
  signal.addEventListener('abort', () => {
    clearInterval(timer)
    for (const remove of listeners) remove()
    gateway.leave(driver.runtime.now())
  })
  return gateway
}
