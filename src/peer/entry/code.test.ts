import { expect, test, vi } from 'vitest'
import type { EnterOptions, Peer } from '../../api/types.js'
import { eventually, namesSeenBy, refusal, scratchFolder, startPeer, unlistening } from '../../testing/peers.js'

const startPage = (options: EnterOptions): Promise<Peer> => startPeer({ host: '127.0.0.1', ...options }, unlistening)

test('a newcomer enters a private world by a code, and after a restart the two meet again by another', async () => {
  const data = await scratchFolder()
  const maker = await startPage({ name: 'Ada', at: [500, 0, 0], world: { private: true } })
  const { promise: answer, resolve: onAnswer } = Promise.withResolvers<string>()
  const code = await maker.createCode()
  const entering = startPage({
    name: 'Bo',
    data,
    invite: `https://page.test/#${code.replace(/.{60}/g, '$&\r\n')}`,
    onAnswer
  })
  await maker.acceptAnswer(await answer)
  const guest = await entering
  await eventually(() => expect([namesSeenBy(maker), namesSeenBy(guest)]).toEqual([['Bo'], ['Ada']]))
  await expect(maker.acceptAnswer(await answer)).rejects.toEqual(refusal('bad-invite', /has been used/))

  await guest.leave()
  const again = await startPage({ name: 'Cy', data, at: [504, 0, 0] })
  await again.acceptAnswer(await maker.answerCode(await again.createCode()))
  await eventually(() => expect([namesSeenBy(maker), namesSeenBy(again)]).toEqual([['Cy'], ['Ada']]))
})

test('a code or an answer that is cut, stale, misplaced or of another world is refused by name', async () => {
  const [maker, stranger] = await Promise.all([startPeer({ host: '127.0.0.1' }), startPage({})])
  const [other, third] = await Promise.all([startPage({ invite: maker.invite }), startPage({ invite: maker.invite })])
  const code = await maker.createCode()
  await expect(startPage({ invite: code })).rejects.toEqual(refusal('bad-option', /onAnswer/))
  await expect(other.answerCode(code.slice(0, -9))).rejects.toEqual(refusal('bad-invite', /code was cut short/))
  await expect(other.answerCode(maker.invite)).rejects.toEqual(refusal('bad-invite', /an invite, not a code/))
  await expect(maker.answerCode(code)).rejects.toEqual(refusal('bad-invite', /your own code/))
  await expect(stranger.answerCode(code)).rejects.toEqual(refusal('foreign-world'))
  await expect(maker.acceptAnswer(code)).rejects.toEqual(refusal('bad-invite', /a code, not an answer/))

  const answer = await other.answerCode(code)
  await expect(other.answerCode(code)).rejects.toEqual(refusal('bad-invite', /answered already/))
  await expect(third.acceptAnswer(answer)).rejects.toEqual(refusal('bad-invite', /made elsewhere/))
  await expect(maker.acceptAnswer(answer.slice(0, 80))).rejects.toEqual(refusal('bad-invite', /answer was cut short/))
  await expect(startPage({ invite: answer })).rejects.toEqual(refusal('bad-invite', /answer to a code, not an invite/))
  await maker.acceptAnswer(answer)

  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 11 * 60_000)
  await expect(third.answerCode(code)).rejects.toEqual(refusal('bad-invite', /over 10 minutes old/))
})
