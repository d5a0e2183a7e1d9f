// Keeping people out from the command line and over JSON-RPC, and as the page shows it.
import { expect, test } from 'vitest'
import { refusal, startPeer } from '../src/testing/peers.js'
import { newVisitor, openWorld } from './pages.js'
import { scratchFolder, vorld } from './processes.js'
import { startPeer as startRpcPeer } from './rpc-peer.js'

const SLOW = { timeout: 120_000 }

test('the commands act beside a running host, and an expelled peer says so and ends', SLOW, async () => {
  const data = scratchFolder()
  const host = await startPeer({ data, world: { private: true } })
  const link = (await vorld('members', 'invite', host.url!, '--data', data, '--expires-in', '600')).stdout.trim()
  const eve = await startRpcPeer(['--join', link])
  await eve.call('subscribe', { events: ['expelled'] })
  expect((await eve.call('members')).result).toContainEqual({
    id: eve.ready.id,
    invite: expect.any(String),
    invitedBy: host.id
  })
  const { invite } = (await eve.call<{ invite: string }>('createInvite', { expiresIn: 60 })).result
  expect(await eve.call('revokeInvite', { invite })).toMatchObject({ result: null })

  const banned = await vorld('decree', 'ban', eve.ready.id, '--data', data, '--join', link)
  expect(banned).toMatchObject({ code: 0, stdout: `ban ${eve.ready.id} by ${host.id}\n` })
  expect([await eve.ended, eve.notifications('expelled')]).toMatchObject([1, [{ reason: 'banned' }]])
  expect(eve.stderr).toContain('You are banned from this world.')
  await expect(startPeer({ invite: link })).rejects.toEqual(refusal('bad-invite', /revoked/))
})

test('the page says that its visitor is banned, also when they try again', SLOW, async () => {
  const host = await startPeer({ world: { private: true } })
  const page = await openWorld(await newVisitor({ hasWebGl: false }), host.url!)
  await host.decree({ ban: await page.evaluate(() => window.vorld.id) })
  await page.getByText('You have been put out of this world.').waitFor()
  expect(await page.textContent('#door-detail')).toBe('You are banned from this world.')
  await page.reload()
  await page.getByText('You cannot enter this world.').waitFor()
})
