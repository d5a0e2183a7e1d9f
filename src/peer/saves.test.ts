import { expect, test } from 'vitest'
import { exportIdentity, importIdentity } from '../index.js'
import { eventually, refusal, scratchFolder, startPeer } from '../testing/peers.js'

test('a bad key, and a missing value, are refused', async () => {
  const peer = await startPeer()
  for (const key of ['', 'a/b', 'a b', 'x'.repeat(65), 7 as never]) {
    await expect(peer.save(key, 1)).rejects.toEqual(refusal('bad-option', /1 to 64 letters/))
    await expect(peer.saved(key)).rejects.toEqual(refusal('bad-option', /1 to 64 letters/))
  }
  await expect(peer.save('level', undefined as never)).rejects.toEqual(refusal('bad-option', /null to clear/))
})

test('a saved value reaches others and a restored identity, which can change and clear it', async () => {
  const [first, second] = [await scratchFolder(), await scratchFolder()]
  const host = await startPeer({ data: await scratchFolder(), keep: true })
  const ann = await startPeer({ data: first, invite: host.invite })
  expect(await ann.saved('level')).toBeNull()
  await expect(ann.save('level', 'x'.repeat(5000))).rejects.toEqual(refusal('too-large'))
  await ann.save('level', { done: 3 })
  await eventually(async () => expect(await host.saved('level', ann.id)).toEqual({ done: 3 }))
  expect(await host.saved('level')).toBeNull()
  await ann.leave()

  await importIdentity(second, await exportIdentity(first))
  const restored = await startPeer({ data: second, invite: host.invite })
  expect(await restored.saved('level')).toEqual({ done: 3 })
  for (const value of [4, null]) {
    await restored.save('level', value)
    expect(await restored.saved('level')).toBe(value)
    await eventually(async () => expect(await host.saved('level', ann.id)).toBe(value))
  }
})
