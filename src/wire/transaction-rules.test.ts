import { describe, expect, test } from 'vitest'
import { Malformed } from '../../overlay/index.js'
import type { Proposal } from './certificates.js'
import type { Offer } from './offers.js'
import { checkRules, titlesIn } from './transaction-rules.js'

const [ANN, BOB, EVE] = ['a', 'b', 'e'].map(letter => `${letter.repeat(51)}a`)
const SWORD = '5'.repeat(24)
const COINS = `${ANN}/coins`
const held = { held: true, shared: false, region: '0,0' }
const spent = { ...held, held: false }

type Row = [key: string, before: unknown, after?: unknown]

const thing = (owner: string, tenure: number): string => `thing/${owner}/${SWORD}/${tenure}`
const count = (holder: string): string => `count/${holder}/${COINS}`
const name = (owner: string) => ({ owner, target: { home: owner } })
const plot = (owner: string) => ({ owner, marker: SWORD })
const home = (at: string) => ({ plot: at, marker: SWORD, region: '0,0', guests: [] })
const gift = (from: string, to: string): Row[] => [
  [thing(from, 1), held, spent],
  [thing(to, 2), null, held]
]
const payment = (from: string, to: string, amount: number): Row[] => [
  [count(from), 10, 10 - amount],
  [count(to), 0, amount]
]

/** Bob's sword for 7 coins. */
const offer = {
  from: BOB,
  key: `offer/${BOB}/0`,
  version: 1,
  anchor: 'set',
  give: { objects: [{ id: SWORD }], counters: [] },
  want: { objects: [], counters: [{ counter: COINS, amount: 7 }] }
} as unknown as Offer
const slot: Row = [offer.key, true, true]

function check(by: string, rows: Row[], taken?: Offer): unknown {
  const lines = rows.map(([key, before, after]) => ({
    key,
    version: before === null ? 0 : 1,
    before: JSON.stringify(before),
    after: JSON.stringify(after),
    anchor: 'set'
  }))
  const proposal = { id: 'id', by, lines, offer: taken } as unknown as Proposal
  checkRules(proposal)
  return titlesIn(proposal)
}

describe("a transaction's rules", () => {
  test('allow a gift, a payment, an issue, a trade, a name and a home', () => {
    expect(check(BOB, gift(BOB, EVE))).toMatchObject([{ id: SWORD, giver: BOB, owner: EVE, tenure: 2 }])
    expect(check(BOB, payment(BOB, EVE, 3))).toEqual([])
    expect(check(ANN, [[count(EVE), 0, 100]])).toEqual([])
    expect(check(EVE, [slot, ...gift(BOB, EVE), ...payment(EVE, BOB, 7)], offer)).toHaveLength(1)
    expect(
      check(EVE, [
        ['name/a', name(EVE)],
        ['name/a/b', null, name(EVE)]
      ])
    ).toEqual([])
    expect(
      check(EVE, [
        ['plot/0,0', null, plot(EVE)],
        [`home/${EVE}`, null, home('0,0')]
      ])
    ).toEqual([])
  })

  const trade = [slot, ...gift(BOB, EVE)]
  test.each<[string, Row[], Offer?]>([
    ["gives another's object", gift(BOB, EVE)],
    ['doubles or loses an object', [[thing(EVE, 2), null, held]]],
    ['doubles or loses an object', [[thing(EVE, 1), held, spent]]],
    ['doubles or loses an object', [...gift(EVE, BOB), [thing(ANN, 2), null, held]]],
    ['doubles or loses an object', [[thing(EVE, 1), spent, held]]],
    [
      'doubles an object',
      [
        [thing(EVE, 1), held, held],
        [thing(BOB, 2), null, held]
      ]
    ],
    ['redefines an object', [[thing(EVE, 1), held, { ...held, shared: true }]]],
    ["changes another's object", [[thing(BOB, 1), held, { ...held, props: { a: 1 } }]]],
    ["changes another's object", [[thing(BOB, 1), { ...held, shared: true }, { ...held, shared: true, stowed: true }]]],
    ["spends another's count", payment(BOB, EVE, 3)],
    ["issues another's counter", [[count(EVE), 0, 100]]],
    ['a record of another form', payment(EVE, BOB, 11)],
    ['takes more than an offer gives', [...trade, ...payment(EVE, BOB, 6)], offer],
    ['takes an offer twice', [...gift(BOB, EVE), ...payment(EVE, BOB, 7)], offer],
    ['takes an offer twice', [...trade, ...payment(EVE, BOB, 7)], { ...offer, anchor: 'another' }],
    ['meant for another', [...trade, ...payment(EVE, BOB, 7)], { ...offer, to: ANN }],
    ['keeps what an offer wants', [slot], { ...offer, want: offer.give }],
    ["voids another's offer", [slot]],
    ["takes another's name", [['name/a', name(BOB), name(EVE)]]],
    [
      "takes another's name",
      [
        ['name/a', name(BOB)],
        ['name/a/b', null, name(EVE)]
      ]
    ],
    ['leaves out a record', [['name/a/b', null, name(EVE)]]],
    ["takes another's plot", [['plot/0,0', plot(BOB), null]]],
    [
      'claims a second plot',
      [
        ['plot/1,1', null, plot(EVE)],
        [`home/${EVE}`, home('0,0')]
      ]
    ],
    [
      'leaves out a record',
      [
        ['plot/1,1', null, plot(EVE)],
        [`home/${EVE}`, home('0,0'), home('1,1')]
      ]
    ]
  ])('refuse one that %s (%#)', (complaint, rows, taken) => {
    expect(() => check(EVE, rows, taken)).toThrow(Malformed)
    expect(() => check(EVE, rows, taken)).toThrow(complaint)
  })
})
