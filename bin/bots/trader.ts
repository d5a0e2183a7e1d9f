// Gives each newcomer some of its shells, and offers trinkets for them.
import { createBot, VorldError, type ObjectOptions, type Peer, type Sender } from '../../src/index.js'
import { onAddressed, say } from './talk.js'
import { namedIn } from './words.js'

const GIFT = 10
/** As many offers as one person can have open. */
const MAX_PROMISED = 16
const WARES: Array<{ price: number; options: ObjectOptions & { name: string } }> = [
  { price: 3, options: { name: 'pearl', shape: 'sphere', size: [0.5, 0.5, 0.5], props: { color: '#fdf2f8' } } },
  {
    price: 4,
    options: { name: 'lantern', shape: 'cylinder', size: [0.4, 0.7, 0.4], props: { color: '#ffd24a', glow: true } }
  },
  {
    price: 5,
    options: { name: 'crystal', shape: 'cone', size: [0.5, 1.1, 0.5], props: { color: '#7dd3fc', opacity: 0.8 } }
  }
]

const WARE_NAMES = WARES.map(({ options }) => options.name)

function wareIn(words: string[]): (typeof WARES)[number] | undefined {
  return WARES.find(({ options }) => options.name === namedIn(words, WARE_NAMES))
}

export function beTrader(peer: Peer, warn: (text: string) => void): void {
  const [person] = peer.id.split('.')
  const [shells, greeted] = [`${person}/shells`, `${person}/greetings`]
  /** Customers, by the trinkets that they were offered. */
  const promised = new Map<string, string>()
  let serving = Promise.resolve()
  // It never rides, but stays on the ground when that changes.
  createBot(peer)

  async function greet(customer: Sender): Promise<void> {
    const isNew = await peer.transact(transaction => {
      if (transaction.count(greeted, customer.id) > 0) return false
      transaction.issue(greeted, 1, customer.id)
      transaction.issue(shells, GIFT, customer.id)
      return true
    })
    peer.send(JSON.stringify({ page: 1, kind: 'counter', counter: shells }), { to: customer.id })
    if (isNew) say(peer, `Here are ${GIFT} shells, ${customer.name}.`)
  }

  async function stocked(options: ObjectOptions, customer: Sender): Promise<string> {
    const isFree = (id: string): boolean => (promised.get(id) ?? customer.id) === customer.id
    let id = (await peer.inventory()).find(one => one.name === options.name && isFree(one.id))?.id
    if (id === undefined) {
      const made = await peer.spawn({ ...options, position: peer.avatar.position })
      await made.take()
      id = made.id
    }
    promised.set(id, customer.id)
    if (promised.size > MAX_PROMISED) promised.delete([...promised.keys()][0])
    return id
  }

  async function serve(customer: Sender, words: string[]): Promise<void> {
    const ware = wareIn(words)
    await greet(customer)
    if (!ware)
      return say(peer, `I sell ${WARES.map(({ options, price }) => `a ${options.name} for ${price}`).join(', ')}.`)
    const terms = {
      give: { objects: [await stocked(ware.options, customer)] },
      want: { counters: { [shells]: ware.price } }
    }
    const offer = await peer.offer({ ...terms, to: customer.id })
    peer.send(JSON.stringify({ page: 1, kind: 'offer', offer }), { to: customer.id })
    say(peer, `A ${ware.options.name} for ${ware.price} shells, ${customer.name}.`)
  }

  onAddressed(peer, {
    name: 'trader',
    isReply: words => wareIn(words) !== undefined,
    answer(from, words) {
      serving = serving
        .then(() => serve(from, words))
        .catch((error: Error) => {
          const why = error instanceof VorldError ? error.why : undefined
          const excuse = why ? 'I cannot sell while trading is paused.' : 'That did not work; please ask me again.'
          say(peer, `Sorry, ${from.name}. ${excuse}`)
          if (!why) warn(`the trader cannot trade: ${error.message}`)
        })
    }
  })
}
