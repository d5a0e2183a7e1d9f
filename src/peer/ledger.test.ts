import { expect, test } from 'vitest'
import { eventually, refusal, scratchFolder, startPeer } from '../testing/peers.js'

test('a transaction commits whole or not at all, and its effects wait for that', async () => {
  const peer = await startPeer()
  const effects: string[] = []
  const mistake = new RangeError('changed my mind')
  const issue = (effect: string, then = (): unknown => 'result'): Promise<unknown> =>
    peer.transact(transaction => {
      transaction.issue('coins', 5)
      transaction.afterCommit(() => effects.push(effect))
      return then()
    })
  await expect(
    issue('threw', () => {
      throw mistake
    })
  ).rejects.toBe(mistake)
  await expect(issue('waited', () => Promise.resolve())).rejects.toEqual(refusal('bad-option', /async/))
  await expect(peer.transact(async () => {})).rejects.toEqual(refusal('bad-option', /async/))
  await expect(issue('moved', () => peer.move({ position: [1, 0, 0] }))).rejects.toEqual(
    refusal('bad-option', /afterCommit/)
  )
  expect(await issue('committed')).toBe('result')
  expect([effects, await peer.transact(transaction => transaction.count('coins'))]).toEqual([['committed'], 5])
})

test('gifts, inventories, names and homes outlast the stop of every peer', async () => {
  const folders = [await scratchFolder(), await scratchFolder()]
  const ann = await startPeer({ data: folders[0] })
  const bo = await startPeer({ data: folders[1], invite: ann.invite, at: [50, 0, 50] })
  const [gift, lamp, junk] = await Promise.all(['gift', 'lamp', 'junk'].map(name => ann.spawn({ name })))
  await Promise.all([gift.give(bo.id), lamp.take(), junk.remove()])
  await expect(gift.give(ann.id)).rejects.toEqual(refusal('forbidden'))
  await ann.transact(transaction => transaction.name('/gift', { object: gift.id }))
  await bo.transact(transaction => transaction.issue(`${bo.id}/shells`, 4, ann.id))
  await ann.transact(transaction => [ann, bo].forEach(({ id }, at) => transaction.issue('coins', 2 + at, id)))
  const home = await bo.claimHome()
  await Promise.all([ann.leave(), bo.leave()])

  const boAgain = await startPeer({ data: folders[1] })
  const annAgain = await startPeer({ data: folders[0] })
  expect(await annAgain.inventory()).toMatchObject([{ id: lamp.id, stowed: true }])
  expect([await annAgain.balances(), await boAgain.balances()]).toEqual([
    { coins: 2, [`${bo.id}/shells`]: 4 },
    { coins: 3 }
  ])
  expect(await boAgain.resolve('/gift')).toEqual({ object: gift.id, owner: ann.id })
  expect(await annAgain.transact(transaction => transaction.home(bo.id))).toEqual(home)
  await annAgain.drop(lamp.id, [3, 0, 0])
  await eventually(() => {
    const seen = boAgain.look().objects.map(({ name, owner }) => [name, owner])
    expect(Object.fromEntries(seen)).toEqual({ gift: bo.id, lamp: ann.id, home: bo.id })
  })
})
