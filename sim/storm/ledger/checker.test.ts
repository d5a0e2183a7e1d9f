// The checker, on made-up histories: a sound one, and that one spoiled in each way.
import { expect, test } from 'vitest'
import { RING } from '../../../src/wire/ring.js'
import { checkHistory } from './checker.js'
import type { Audit, Call, Effect, History, Witness } from './history.js'

const COINS = 'ada/coins'
const move = (from: string, to: string): Effect => ({ kind: 'move', item: 'hat', from, to })
const pay = (amount: number, from: string | undefined, to: string): Effect => ({
  kind: 'pay',
  counter: COINS,
  amount,
  from,
  to
})

function call(label: string, answer: string, effects: Effect[], more: Partial<Call> = {}): Call {
  return { label, effects, answers: [answer], startedAtMs: 10, answeredAtMs: 20, ...more }
}

/** Ada has sold Bo her hat for 3 of his 10 coins, and Bo has a name. */
function sound() {
  const trade = call('trade', 'committed', [{ kind: 'accept', offer: 0 }, move('ada', 'bo'), pay(3, 'bo', 'ada')], {
    marker: 'count/bo/bo/mark'
  })
  const history: History = {
    items: [{ id: 'hat', creator: 'ada', position: [1, 0, 0], isPromised: true }],
    calls: [
      call('issue', 'committed', [pay(10, undefined, 'bo')]),
      trade,
      call('claim', 'committed', [{ kind: 'name', path: '/inn', owner: 'bo' }]),
      call('gift', 'forbidden', [move('ada', 'cy')])
    ],
    reads: [{ label: 'a read of the trade', times: 1 }]
  }
  const values: Record<string, unknown> = {
    'thing/ada/hat/0': { held: false },
    'thing/bo/hat/1': { held: true },
    'count/ada/ada/coins': 3,
    'count/bo/ada/coins': 7,
    'count/bo/bo/mark': 1
  }
  const [ada, bo] = ['ada', 'bo'].map((person): Witness => ({
    name: person,
    person,
    position: [0, 0, 0],
    sees: [{ id: 'hat', owner: 'bo', position: [1, 0, 0] }],
    inventory: [],
    objects: ['hat'],
    records: [],
    replicas: [{ config: 'a', low: 0, high: RING, members: [], repairs: 0, isLeader: person === 'ada' }],
    ledgerReplicas: [
      {
        config: 'c',
        low: 0,
        high: RING,
        members: [],
        repairs: 0,
        isLeader: person === 'ada',
        inDoubt: 0
      }
    ]
  }))
  const [names, counts] = [new Map([['/inn', 'bo']]), new Map([['count/bo/ada/coins', 7]])]
  const audit: Audit = { aoi: 50, witnesses: [ada, bo], names, counts }
  const check = (): string[] => {
    ada.records = Object.entries(values).map(([key, value]) => ({ key, value, version: 2, transaction: 't' }))
    return checkHistory(history, audit)
  }
  const show = (owner: string): void => {
    for (const witness of [ada, bo]) witness.sees = [{ ...witness.sees[0], owner }]
  }
  return { history, calls: history.calls, trade, values, ada, bo, names, counts, show, check }
}

type World = ReturnType<typeof sound>

function giveToCy({ values, show }: World): void {
  Object.assign(values, { 'thing/bo/hat/1': { held: false }, 'thing/cy/hat/2': { held: true } })
  show('cy')
}

test.each<[string, (world: World) => unknown]>([
  ['as it is', () => {}],
  ['with an unknown outcome that took effect', ({ trade }) => (trade.answers = ['outcome-unknown'])],
  ['with a caller that crashed', ({ trade }) => Object.assign(trade, { answers: [], isOrphan: true })],
  ['with an unknown outcome that did not', ({ calls }) => calls.push(call('x', 'outcome-unknown', [move('bo', 'cy')]))],
  [
    'with one of two unmarked unknowns in effect',
    world => {
      for (const to of ['ada', 'cy']) world.calls.push(call('x', 'outcome-unknown', [move('bo', to)]))
      giveToCy(world)
    }
  ],
  [
    'with an old copy at a former keeper',
    ({ bo }) => bo.records.push({ key: 'thing/ada/hat/0', value: { held: true }, version: 1, transaction: 's' })
  ],
  [
    'with a stowed item',
    ({ calls, ada, bo }) => {
      calls.push(call('x', 'committed', [{ kind: 'take', item: 'hat' }]))
      ada.sees = bo.sees = []
      bo.inventory = ['hat']
    }
  ],
  ['with a viewer out of range', ({ bo }) => Object.assign(bo, { position: [99, 0, 0], sees: [] })]
])('a sound history passes %s', (_, change) => {
  const world = sound()
  change(world)
  expect(world.check()).toEqual([])
})

test.each<[string, (world: World) => unknown, RegExp]>([
  ['two gifts of one item', ({ calls }) => (calls[3].answers = ['committed']), /doubled: no one chain/],
  ['two holders', ({ values }) => (values['thing/cy/hat/1'] = { held: true }), /doubled: it is held by/],
  ['no holder', ({ values }) => delete values['thing/bo/hat/1'], /lost: no record/],
  ['a gap in a chain', ({ values }) => delete values['thing/ada/hat/0'], /records of its owners number 1$/],
  ['an item on no disk', ({ ada, bo }) => (ada.objects = bo.objects = []), /on no disk/],
  ['an undone gift', ({ calls }) => calls.push(call('x', 'committed', [move('bo', 'cy')])), /but went to cy/],
  ['an undone mark', ({ values }) => delete values['count/bo/bo/mark'], /trade was committed, and is undone/],
  ['a call applied twice', ({ values }) => (values['count/bo/bo/mark'] = 2), /took effect 2 times/],
  ['a refusal in effect', ({ trade }) => (trade.answers = ['conflict']), /refused as conflict, and took effect/],
  [
    'an unmarked refusal in effect',
    world => {
      world.calls.push(call('x', 'unreachable', [move('bo', 'cy')]))
      giveToCy(world)
    },
    /held by cy after 2 transfers/
  ],
  [
    'half of an unknown outcome',
    world => {
      world.calls.push(call('x', 'outcome-unknown', [move('bo', 'cy'), pay(1, 'ada', 'bo')]))
      giveToCy(world)
    },
    /held by cy|payments/
  ],
  ['coins from nowhere', ({ values }) => (values['count/cy/ada/coins'] = 1), /is 1, but the payments make it 0/],
  ['a stale read', ({ counts }) => counts.set('count/bo/ada/coins', 10), /reads as 10/],
  [
    'an overdraft',
    ({ calls, values }) => {
      calls.push(call('x', 'committed', [pay(4, 'ada', 'cy')]))
      Object.assign(values, { 'count/ada/ada/coins': -1, 'count/cy/ada/coins': 4 })
    },
    /overdrawn/
  ],
  ['a stale viewer', ({ ada }) => (ada.sees = [{ ...ada.sees[0], owner: 'ada' }]), /but ada shows ada/],
  ['a blind viewer', ({ ada }) => (ada.sees = []), /near ada, who does not see it/],
  ['an item out of place', ({ ada }) => (ada.sees = [{ ...ada.sees[0], position: [2, 0, 0] }]), /one place/],
  ['an item both stowed and out', ({ bo }) => (bo.inventory = ['hat']), /wrongly in the inventory/],
  [
    'a drop with no take',
    ({ calls }) => calls.push(call('x', 'committed', [{ kind: 'drop', item: 'hat', position: [1, 0, 0] }])),
    /taken 0 times/
  ],
  [
    'a name won twice',
    ({ calls }) => calls.push(call('x', 'committed', [{ kind: 'name', path: '/inn', owner: 'cy' }])),
    /bo and cy/
  ],
  ['a name lost', ({ names }) => names.clear(), /belongs to nobody/],
  ['an offer used twice', ({ calls }) => calls.push(call('x', 'committed', [{ kind: 'accept', offer: 0 }])), /twice/],
  [
    'a void offer used',
    ({ calls }) => calls.push(call('x', 'committed', [{ kind: 'withdraw', offer: 0 }], { answeredAtMs: 5 })),
    /withdrawn/
  ],
  [
    'a fork',
    ({ bo }) => bo.records.push({ key: 'count/bo/ada/coins', value: 7, version: 2, transaction: 's' }),
    /two transactions wrote/
  ],
  ['a lock', ({ bo }) => (bo.ledgerReplicas[0].inDoubt = 1), /still holds the locks/],
  ['a stale read', ({ history }) => (history.reads[0].times = 0), /and gets 0/],
  ['two leaders', ({ bo }) => (bo.ledgerReplicas[0].isLeader = true), /two leaders/],
  ['half a ring', ({ ada }) => (ada.replicas[0].high /= 2), /no leader from 0.5000 on/],
  ['no answer', ({ trade }) => (trade.answers = []), /never answered/],
  ['two answers', ({ trade }) => trade.answers.push('committed'), /answered 2 times/],
  ['an owner who cannot give', ({ calls }) => (calls[3].mustCommit = true), /failed in a settled world/]
])('the checker finds %s', (_, spoil, violation) => {
  const world = sound()
  spoil(world)
  expect(world.check()).toContainEqual(expect.stringMatching(violation))
})
