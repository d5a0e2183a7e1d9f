import { expect, test } from 'vitest'
import { view } from '../objects/stage.js'
import { Bank } from './bank.js'

test('of those who claim one thing at once, one wins, and the others change nothing', () => {
  const bank = new Bank(4).fund()
  const [host, ...rivals] = bank.peers
  const id = bank.spawn(host, { shared: true, props: { rules: { a: 1, b: [2] } } })
  const claims = rivals.map(peer =>
    bank.start(peer, t => {
      t.pay('coins', 10, host.peerRecord.id)
      t.compareAndSet(id, { winner: null, rules: { b: [2], a: 1 } }, { winner: peer.id })
    })
  )
  bank.until(() => claims.every(({ code }) => code !== 'pending'))
  const winner = rivals[claims.findIndex(({ code }) => code === 'ok')]
  const lost = { code: 'mismatch', message: `The property "winner" is "${winner.id}", not null; nothing was changed.` }
  expect(claims.filter(({ code }) => code !== 'ok')).toMatchObject([lost, lost])
  bank.wait(2)
  expect([bank.count(host).value, view(host, id).props.winner]).toEqual([110, winner.id])
})
