// Worlds that six real peers of version 0.1.0 stored in the folders peer0 (the founder) to peer5. In each, everyone was
// issued 100 coins, and five payments, a gift and a name were committed while five peers were keepers. Then:
// - six.zip: all were killed.
// - reseated.zip: three members were killed for good, and the survivors' new shard committed an issue and a payment.
// - alone.zip: all were killed, and the founder came back alone, founded a new shard and committed an issue.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Peer } from '../../src/index.js'
import { eventually, startPeer } from '../../src/testing/peers.js'
import { vorld } from '../processes.js'
import { STORED, unpacked } from './fixtures.js'

const HANDOVER_MS = 30_000
/** Three seconds, and room for a busy machine. */
const REFUSAL_MS = 4000
const SLOW = { timeout: 120_000 }

interface Expected {
  /** These two are in the order of the folders. */
  persons: string[]
  coins: number[]
  name: { path: string; owner: string }
  gift: { object: string; owner: string }
  /** Those who ran until the end, and of them those who were keepers. */
  running: string[]
  seated: string[]
}

type OldWorld = Expected & { folderOf: (person: string) => string }

function oldWorld(zip: string): OldWorld {
  const folder = unpacked(join(STORED, '0.1.0', zip))
  const expected: Expected = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'))
  return { ...expected, folderOf: person => join(folder, `peer${expected.persons.indexOf(person)}`) }
}

/** The stored ports may be taken by now, so the others come by the first one's invite. */
async function bringBack({ folderOf }: OldWorld, [first, ...others]: string[]): Promise<Peer[]> {
  const host = await startPeer({ data: folderOf(first), servePage: false })
  const guests = others.map(person => startPeer({ data: folderOf(person), invite: host.invite, servePage: false }))
  return [host, ...(await Promise.all(guests))]
}

/** A refusal is tried again, but the first answer must be right. */
async function expectWhole(peer: Peer, { persons, coins, name, gift }: OldWorld): Promise<void> {
  const read = (): Promise<object> =>
    peer.transact(ledger => ({
      coins: persons.map(person => ledger.count('coins', person)),
      name: ledger.resolve(name.path),
      owner: ledger.get(gift.object).owner
    }))
  expect(await eventually(read, HANDOVER_MS)).toEqual({
    coins,
    name: { object: gift.object, owner: name.owner },
    owner: gift.owner
  })
}

async function expectPayment(payer: Peer, { persons, coins }: OldWorld): Promise<void> {
  const payee = persons[1]
  await payer.transact(ledger => ledger.pay('coins', 9, payee))
  const counts = await payer.transact(ledger => [ledger.count('coins'), ledger.count('coins', payee)])
  expect(counts).toEqual([coins[persons.indexOf(payer.id)] - 9, coins[1] + 9])
}

test.each(['six.zip', 'reseated.zip', 'alone.zip'])(
  'when those who last ran %s are back, it is whole and commits',
  SLOW,
  async zip => {
    const world = oldWorld(zip)
    const peers = await bringBack(world, world.running)
    expect(peers[0].world).toMatchObject({ founder: world.persons[0], keepers: 'named' })
    await Promise.all(peers.map(peer => expectWhole(peer, world)))
    await expectPayment(peers.at(-1)!, world)
  }
)

test('the founder of six, back alone, is refused until it recovers', { tags: 'long' }, async () => {
  const world = oldWorld('six.zip')
  const [founder] = world.persons
  expect(world.seated).toContain(founder)
  const [alone] = await bringBack(world, [founder])
  const askedAt = performance.now()
  await expect(alone.transact(ledger => ledger.count('coins'))).rejects.toMatchObject({
    code: 'unreachable',
    why: 'handover',
    message: expect.stringContaining('vorld recover')
  })
  expect(performance.now() - askedAt).toBeLessThan(REFUSAL_MS)
  await alone.leave()

  expect(await vorld('recover', '--data', world.folderOf(founder))).toMatchObject({ code: 0 })
  const [recovered] = await bringBack(world, [founder])
  await expectWhole(recovered, world)
  await expectPayment(recovered, world)
})
