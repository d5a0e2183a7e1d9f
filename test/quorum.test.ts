// Who must be there for the ledger to run, and what the others are told when they are not.
import { expect, test } from 'vitest'
import type { Stats } from '../src/api/types.js'
import { Running, scratchFolder, VORLD } from './processes.js'
import { startPeer, type RpcPeer } from './rpc-peer.js'

/** Three seconds, and room for a busy machine. */
const PROMPT_MS = 4000
const COINS = { counter: 'coins' }

const visit = (host: RpcPeer): Promise<RpcPeer> => startPeer(['--data', scratchFolder(), '--join', host.ready.invite])
const votersOf = async (peer: RpcPeer): Promise<string[]> =>
  (await peer.call<Stats>('stats')).result.keeping.voters.toSorted()
const idsOf = (...peers: RpcPeer[]): string[] => peers.map(({ ready }) => ready.id).sort()

async function promptly<T>(answer: Promise<T>): Promise<T> {
  const askedAt = performance.now()
  await answer
  expect(performance.now() - askedAt).toBeLessThan(PROMPT_MS)
  return answer
}

test('the host commits at once when its visitors have vanished, and after a restart', async () => {
  const data = scratchFolder()
  const host = await startPeer(['--data', data, '--world', 'empty'])
  const visitors = await Promise.all([visit(host), visit(host)])
  const issue = { ...COINS, amount: 5, to: visitors[0].ready.id }
  expect(await host.call('issue', issue)).toMatchObject({ result: null })
  expect(await votersOf(host)).toEqual(idsOf(host))
  await Promise.all(visitors.map(visitor => visitor.stop('SIGKILL')))
  expect(await promptly(host.call('issue', issue))).toMatchObject({ result: null })

  await host.stop('SIGKILL')
  const again = await startPeer(['--data', data])
  expect(await promptly(again.call('issue', issue))).toMatchObject({ result: null })
  expect(await again.call('count', { ...COINS, person: issue.to })).toMatchObject({ result: 15 })
})

test(
  'without the host a visitor is told why, goes on saving, and hears when the ledger resumes',
  { tags: 'long' },
  async () => {
    const data = scratchFolder()
    const host = await startPeer(['--data', data, '--world', 'empty'])
    const visitor = await visit(host)
    const terminal = new Running([VORLD, 'peer', '--join', host.ready.invite])
    await terminal.printed(/You are in world/)
    await visitor.call('subscribe', { events: ['ledger'] })
    await host.call('issue', { ...COINS, amount: 5, to: visitor.ready.id })
    expect(await visitor.call('count', COINS)).toMatchObject({ result: 5 })

    await host.stop('SIGKILL')
    const { error } = await promptly(visitor.call('count', COINS))
    expect(error).toMatchObject({ code: 1000, data: { reason: 'unreachable', why: 'no-quorum' } })
    const paused = { running: false, why: 'no-quorum', message: expect.any(String) }
    await expect.poll(() => visitor.notifications('ledger')).toEqual([paused])
    await terminal.printed(/^! The ledger is paused/m)
    expect(await visitor.call('save', { key: 'level', value: [2] })).toMatchObject({ result: null })
    expect(await visitor.call('saved', { key: 'level' })).toMatchObject({ result: [2] })

    await startPeer(['--data', data])
    await expect.poll(() => visitor.notifications('ledger')).toMatchObject([paused, { running: true, why: null }])
    await terminal.printed(/^The ledger has resumed/m)
    expect(await visitor.call('count', COINS)).toMatchObject({ result: 5 })
  }
)

test(
  'of three named keepers the founder may go for good, and the others name a successor',
  { tags: 'long' },
  async () => {
    const founder = await startPeer(['--data', scratchFolder(), '--world', 'empty'])
    const [ann, bo, cy] = await Promise.all([visit(founder), visit(founder), visit(founder)])
    await founder.call('issue', { ...COINS, amount: 5, to: ann.ready.id })
    expect((await cy.call('decree', { keeper: cy.ready.id })).error?.data?.reason).toBe('forbidden')
    for (const keeper of idsOf(ann, bo)) await founder.call('decree', { keeper })
    for (const peer of [founder, ann, bo]) await expect.poll(() => votersOf(peer)).toEqual(idsOf(founder, ann, bo))

    await founder.stop('SIGKILL')
    await expect.poll(() => ann.call('count', COINS)).toMatchObject({ result: 5 })
    expect(await ann.call('pay', { ...COINS, amount: 2, to: cy.ready.id })).toMatchObject({ result: null })
    for (const peer of [ann, bo])
      expect(await peer.call('decree', { keeper: cy.ready.id })).toMatchObject({ result: null })
    await expect.poll(() => votersOf(cy)).toEqual(expect.arrayContaining(idsOf(ann, bo, cy)))
    expect(await cy.call('count', COINS)).toMatchObject({ result: 2 })
  }
)

test('the trader tells its customer that trading is paused', { tags: 'long' }, async () => {
  const founder = await startPeer(['--data', scratchFolder(), '--world', 'empty'])
  const stall = await startPeer(['--data', scratchFolder(), '--join', founder.ready.invite, '--trader'])
  await expect.poll(() => stall.namesInView()).toContain('Trader (bot)')
  await stall.call('subscribe', { events: ['chat'] })
  await founder.stop('SIGKILL')
  await stall.call('chat', { text: 'trader, a pearl' })
  await stall.printed(/I cannot sell while trading is paused/)
})

test('JSON-RPC tells a missing value from null, which clears', async () => {
  const peer = await startPeer([])
  expect((await peer.call('save', { key: 'level' })).error).toMatchObject({
    code: -32602,
    message: expect.stringContaining('params.value')
  })
  expect((await peer.call('saved', { key: 'a b' })).error).toMatchObject({ code: -32602 })
  for (const value of [0, null]) {
    expect(await peer.call('save', { key: 'level', value })).toMatchObject({ result: null })
    expect(await peer.call('saved', { key: 'level', person: peer.ready.id })).toMatchObject({ result: value })
  }
})
