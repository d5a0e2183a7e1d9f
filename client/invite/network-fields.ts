// The fields for a world's relays and its STUN and TURN servers, at the door and in the founder's dialog.
import type { NetworkOptions } from '../../src/browser.js'
import { element, make } from '../ui/element.js'

type Network = Required<NetworkOptions>

const PURPOSE =
  'Both are optional, and take several with spaces between. A link needs a Nostr relay, and people on different ' +
  'networks need STUN or TURN. Nothing else is contacted.'

const urlsIn = ({ value }: HTMLInputElement): string[] => value.split(/,?\s+/).filter(Boolean)

/** Puts them into the element with that id. */
export function networkFieldsIn(id: string): { read(): Network; write(network: Network): void } {
  const fieldOf = (name: keyof Network, placeholder: string): HTMLInputElement =>
    make('input', { name, placeholder, autocomplete: 'off', autocapitalize: 'off', spellcheck: false })
  const relays = fieldOf('rendezvous', 'wss://HOST')
  const servers = fieldOf('iceServers', 'stun:HOST:PORT turn:USER:PASSWORD@HOST:PORT')
  element(id).append(
    make('label', { className: 'field' }, 'Relays', relays),
    make('label', { className: 'field' }, 'STUN, TURN', servers),
    make('p', { className: 'faint' }, PURPOSE)
  )
  return {
    read: () => ({ rendezvous: urlsIn(relays), iceServers: urlsIn(servers) }),
    write({ rendezvous, iceServers }) {
      relays.value = rendezvous.join(' ')
      servers.value = iceServers.join(' ')
    }
  }
}
