// Ann sells Bo a sword for three coins. Both change hands, or neither does: `node examples/trade.js`.
import { enterWorld } from 'vorld'

const ann = await enterWorld({ name: 'Ann' })
const bo = await enterWorld({ name: 'Bo', invite: ann.invite })

// Ann founded the world, so she issues its coins.
await ann.transact(transaction => transaction.issue('coins', 5, bo.id))
const sword = await ann.spawn({ name: 'sword', position: [2, 0.5, 0] })

// An offer is text, so any channel can carry it.
const offer = await ann.offer({ give: { objects: [sword.id] }, want: { counters: { coins: 3 } }, to: bo.id })

const change = await bo.transact(transaction => {
  transaction.accept(offer)
  transaction.take(sword.id)
  transaction.afterCommit(() => console.log('Sold'))
  return transaction.count('coins')
})
const [{ name }] = await bo.inventory()
console.log(`Bo has the ${name} and ${change} coins`)

await bo.accept(offer).catch(error => console.log(`A second time: ${error.code}`))
await Promise.all([ann.leave(), bo.leave()])
