import { expect, test, vi } from 'vitest'
import * as keys from '../identity/keys.js'
import { eventually, heard, startPeer } from '../testing/peers.js'

vi.mock('../identity/keys.js', { spy: true })

test("an edit that is gossiped without its author's signature changes nothing, and its sender is dropped", async () => {
  const honest = await startPeer()
  const board = await honest.spawn({ name: 'board', shared: true })
  const [person, other] = [1, 2].map(seed => keys.personFrom(new Uint8Array(32).fill(seed)))
  let signer = person
  vi.mocked(keys.personFrom).mockReturnValueOnce({
    ...person,
    sign: (purpose, ...parts) => (purpose === 'objects' ? signer : person).sign(purpose, ...parts)
  })
  const forger = await startPeer({ invite: honest.invite })
  const edit = (name: string): void => void forger.object('board')?.set({ props: { [name]: performance.now() } })
  await eventually(() => {
    edit('genuine')
    expect(honest.stats().objects.byGossip).toBeGreaterThan(0)
  })
  expect(honest.stats().gossip.rejected).toBe(0)

  const cheats = heard(honest, 'cheat')
  signer = other
  await eventually(() => {
    edit('forged')
    expect(cheats).toContainEqual({ id: forger.id, offence: 'forgery' })
  })
  expect(honest.look().peers).toEqual([])
  expect(Object.keys(board.props)).toEqual(['genuine'])
})
