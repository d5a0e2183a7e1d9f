// Calls the numbers that the operator allows, when someone near says "call NAME". The world knows only the names.
import type { URI } from 'sip.js/lib/core/index.js'
import { KeyedBuckets } from '../../../overlay/index.js'
import type { Peer, Vector3 } from '../../api/types.js'
import type { Exchange } from './exchange.js'
import { DIAL_RATE } from './phone/limits.js'

const BESIDE_METRES = 1.5

export class Dialler {
  readonly #rates = new KeyedBuckets<string>(DIAL_RATE)
  readonly #busy = new Set<string>()

  constructor(
    private readonly exchange: Pick<Exchange, 'dial'>,
    private readonly allowed: ReadonlyMap<string, URI>,
    /** Says something in the world's chat. */
    private readonly say: (text: string) => void
  ) {}

  /** The one who is called appears beside the one who asked. */
  listenTo(peer: Pick<Peer, 'on' | 'look'>): void {
    if (this.allowed.size === 0) return
    const names = [...this.allowed.keys()]
    peer.on('chat', ({ from, text }) => {
      const wanted = /^call +(\S.*?)[.!]?$/i.exec(text.trim())?.[1].toLowerCase()
      const asker = wanted && peer.look({ objects: false }).peers.find(({ id }) => id === from.id)
      if (!asker) return
      const name = names.find(one => one.toLowerCase() === wanted)
      const [x, y, z] = asker.position
      if (name) void this.call(name, [x + BESIDE_METRES, y, z])
      else if (!wanted.includes(' ')) this.say(`I can call only these: ${names.join(', ')}.`)
    })
  }

  async call(name: string, at: Vector3): Promise<void> {
    if (this.#busy.has(name)) return this.say(`There is a call to ${name} already.`)
    if (!this.#rates.take(performance.now(), name)) return this.say(`${name} has been called too often; wait a while.`)
    const target = this.allowed.get(name)!
    this.#busy.add(name)
    // A PBX's reason may quote the number, so only the operator is told that.
    const onEnd = (wasUp: boolean): void => {
      this.#busy.delete(name)
      if (!wasUp) this.say(`${name} cannot be reached.`)
    }
    this.say(`Calling ${name}.`)
    await this.exchange.dial(target, { name, at, onEnd })
  }
}
