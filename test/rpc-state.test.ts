import { expect, test } from 'vitest'
import { startPeer } from './rpc-peer.js'

test('a player with properties and a host without an avatar share a distant object and a score', async () => {
  const host = await startPeer(['--world', 'snow', '--no-avatar'])
  const ann = await startPeer(['--join', host.ready.invite, '--name', 'Ann'])
  await host.call('subscribe', { events: ['enter', 'props', 'message'] })
  await expect.poll(() => host.notifications('enter')).toMatchObject([{ name: 'Ann', props: {} }])
  expect(await ann.call('props', { props: { health: 9, team: 'red', bag: null } })).toMatchObject({ result: null })
  await expect.poll(() => host.notifications('props')).toHaveLength(1)
  await ann.call('props', { props: { health: 8 }, unset: ['team'] })
  const props = { health: 8, bag: null }
  await expect
    .poll(() => host.notifications('props')[1])
    .toEqual({ avatar: expect.objectContaining({ id: ann.ready.id, props }), props: ['health', 'team'] })

  for (const [peer, params, reason, message] of [
    [ann, { props: { lore: 'é'.repeat(500) } }, 'too-large', /1033 bytes as JSON; the limit is 1024/],
    [ann, { props: { '': 1 } }, 'bad-option', /name must be text/],
    [host, { props: { health: 1 } }, 'bad-option', /without an avatar/]
  ] as const) {
    const { error } = await peer.call('props', params)
    expect(error).toMatchObject({ data: { reason }, message: expect.stringMatching(message) })
  }
  expect((await ann.call('avatar')).result).toMatchObject({ id: ann.ready.id, name: 'Ann', props })
  expect((await host.look())[0].props).toEqual(props)
  expect([await ann.look(), (await ann.call('stats')).result]).toMatchObject([[], { seen: 0, links: 1 }])
  await ann.call('send', { to: host.ready.id, text: 'are you there?' })
  await expect.poll(() => host.notifications('message')).toMatchObject([{ text: 'are you there?' }])

  expect((await ann.call('world')).result).toMatchObject({ scene: 'snow', founder: host.ready.id, aoi: 100 })
  const heights = await Promise.all([ann, host].map(peer => peer.call<number>('groundAt', { x: 130, z: -70 })))
  expect(heights[0].result).toBe(heights[1].result)
  expect(heights[0].result).not.toBe(0)
  expect((await ann.call('groundAt', { x: 1 })).error).toMatchObject({ code: -32602 })

  const { id } = (await host.call<{ id: string }>('spawn', { position: [9000, 0, 0], props: { round: 1 } })).result
  await ann.call('subscribe', { events: ['change'] })
  expect((await ann.call('follow', { id })).result).toMatchObject({ id, position: [9000, 0, 0] })
  const steps = [
    { method: 'compareAndSet', params: { id, expected: { round: 1 }, props: { round: 2 } } },
    { method: 'issue', params: { counter: 'score', amount: 5, to: ann.ready.id } }
  ]
  expect((await host.call('transact', { steps })).result).toEqual([null, null])
  expect((await host.call('transact', { steps })).error).toMatchObject({ code: 1000, data: { reason: 'mismatch' } })
  await expect
    .poll(() => ann.notifications('change'))
    .toContainEqual({ object: expect.objectContaining({ id }), props: ['round'] })
  expect((await ann.call('topHolders', { counter: 'score' })).result).toEqual([{ person: ann.ready.id, count: 5 }])
  expect(await ann.call('unfollow', { id })).toMatchObject({ result: null })
  expect(ann.stderr + host.stderr).toBe('')
})
