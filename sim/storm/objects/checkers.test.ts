// Each test spoils one thing in a small settled world, and expects the checkers to name it and nothing else.
import { expect, test } from 'vitest'
import type { ObjectView, Vector3 } from '../../../src/world/index.js'
import { checkCopies, checkLooks, checkStewards } from './agreement.js'
import type { Copy } from './census.js'
import { markForfeits } from './forfeits.js'
import { emptyHistory, type Edit, type Tracked, type Kind, type Racer } from './history.js'
import { checkAnswers, checkChanges, checkCounts, checkEvents, checkRaces } from './guarantees.js'

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] }
type Fields = Partial<ObjectView>

const binding = () => ({ isAcknowledged: true, isForfeit: false })
const racer = (name: string, answer: string): Racer => ({
  name,
  answer,
  wasToldLost: false,
  isAlive: true,
  isHolding: answer === 'granted'
})
const event = (number: number) => ({ sender: 'ada', number, object: 'crate' })

/** Ada, the steward of everything, and Bo stand outside a room, and Cy inside. Each object's id is its kind. */
class Fixture {
  readonly history = emptyHistory(true)
  readonly census = new Map<string, Array<Mutable<Copy>>>()
  readonly earlier: Array<Fixture['census']> = []
  readonly watchers = [
    { name: 'ada', zone: 0, position: [0, 0, 0] as Vector3, ids: ['crate', 'counter', 'timer', 'body', 'room'] },
    { name: 'bo', zone: 0, position: [5, 0, 0] as Vector3, ids: ['crate', 'counter', 'timer', 'body', 'room'] },
    { name: 'cy', zone: 9, position: [20, 0, 0] as Vector3, ids: ['room', 'part'] }
  ]

  constructor() {
    this.add('crate', { props: { a: 2, moved: 4 } })
    this.add('counter', { props: { count: 3 }, behaviours: ['counter'] }).adds = { acknowledged: 3, unanswered: 1 }
    this.add('timer', { behaviours: ['timer'] })
    this.add('body', { body: 'dynamic' })
    this.add('room', { container: true, worldPosition: [20, 0, 0], worldSize: [8, 8, 8] })
    this.add('part', { parent: 'room', worldPosition: [21, 0, 0] })
    const first: Edit = { ...binding(), key: 'a', value: 1, over: undefined }
    const move: Edit = { ...binding(), key: 'moved', value: 4, over: undefined, position: [1, 0, 1] }
    this.tracked('crate').edits.push(
      first,
      { ...first, value: 2, over: first },
      { ...first, value: 3, over: first },
      move
    )
    this.history.races.push({ object: 'crate', atMs: 0, racers: [racer('ada', 'granted'), racer('bo', 'taken')] })
    this.history.calls.push({ by: 'bo', what: 'edit', answers: 1 }, { by: 'gone', what: 'edit', answers: 0 })
    this.history.heard.set('bo', [event(1), event(3)])
    this.history.owed.push({ ...event(3), receiver: 'bo' })
    this.remember()
  }

  get racers(): Racer[] {
    return this.history.races[0].racers
  }

  tracked(id: Kind): Tracked {
    return this.history.objects.get(id)!
  }

  /** Bo's. */
  copy(id: Kind): Mutable<Copy> {
    return this.census.get(id)![1]
  }

  alter(id: Kind, fields: Fields, only?: string): void {
    for (const copy of this.census.get(id)!)
      if ((only ?? copy.peer) === copy.peer) copy.view = { ...copy.view, ...fields }
  }

  drop(id: Kind): void {
    this.census.delete(id)
  }

  remember(): void {
    this.earlier.push(structuredClone(this.census))
  }

  check(): string[] {
    const { census, earlier, history } = this
    const watchers = this.watchers.map(({ ids, ...watcher }) => ({
      ...watcher,
      sees: ids.flatMap(id => census.get(id)?.find(({ peer }) => peer === watcher.name)?.view ?? [])
    }))
    const snapshot = { aoi: 50, watchers, census, earlier }
    return [
      ...[checkCopies, checkStewards, checkLooks].flatMap(check => check(snapshot)),
      ...[checkChanges, checkCounts, checkRaces, checkAnswers, checkEvents].flatMap(check => check(history, snapshot))
    ]
  }

  private add(id: Kind, fields: Fields): Tracked {
    const place = { position: [1, 0, 1], worldPosition: [1, 0, 1], rotation: [0, 0, 0, 1], worldSize: [1, 1, 1] }
    const view = {
      id,
      name: id,
      parent: null,
      props: {},
      behaviours: [],
      holder: null,
      ...place,
      ...fields
    } as ObjectView
    const holding = { view, isRemoved: false, authority: 1, epoch: 1, hash: 7, lagMs: 0 }
    this.census.set(
      id,
      this.watchers.map(({ name }) => ({
        ...holding,
        peer: name,
        isSteward: name === 'ada',
        isRunning: name === 'ada'
      }))
    )
    const facts = { id, kind: id, parent: view.parent, creator: 'ada', isLasting: true, wasHandled: false }
    const tracked: Tracked = { ...binding(), ...facts, edits: [], adds: { acknowledged: 0, unanswered: 0 } }
    this.history.objects.set(id, tracked)
    return tracked
  }
}

type Spoil = (world: Fixture) => unknown

test.each<[RegExp, Spoil]>([
  [/held twice/, world => world.census.get('crate')!.push(world.copy('crate'))],
  [/removed in bo/, world => (world.copy('crate').isRemoved = true)],
  [/crate has other records in bo/, world => (world.copy('crate').hash = 8)],
  [/timer has other records in bo/, world => (world.copy('timer').hash = world.earlier[0].get('timer')![1].hash = 8)],
  [/the properties/, world => world.alter('crate', { props: { a: 3, moved: 4 } }, 'bo')],
  [/a place 0.011 m off/, world => world.alter('body', { position: [1.011, 0, 1] }, 'bo')],
  [/another rotation/, world => world.alter('crate', { rotation: [0, 1, 0, 0] }, 'bo')],
  [/another parent/, world => world.alter('part', { parent: 'crate' }, 'bo')],
  [/2 stewards/, world => (world.copy('crate').isSteward = true)],
  [/no steward/, world => (world.census.get('crate')![0].isSteward = false)],
  [/runs in ada,bo/, world => (world.copy('timer').isRunning = true)],
  [/still in someone's hand/, world => world.alter('crate', { holder: '?' })],
  [/bo misses crate/, world => world.watchers[1].ids.shift()],
  [/cy misses part/, world => world.watchers[2].ids.pop()],
  [/bo sees crate crate twice/, world => world.watchers[1].ids.push('crate')],
  [/bo sees part part through a wall/, world => world.watchers[1].ids.push('part')],
  [/cy sees crate crate through a wall/, world => world.watchers[2].ids.push('crate')],
  [/bo is in the wrong zone outside/, world => (world.watchers[1].zone = 9)],
  [/cy is in the wrong zone in room/, world => (world.watchers[2].zone = 0)],
  [/before its parent/, world => world.watchers[2].ids.reverse()],
  [/out of range/, world => world.alter('timer', { worldPosition: [100, 0, 0] })],
  [/crate has vanished/, world => world.drop('crate')],
  [/(room|part) outlives an acknowledged removal/, world => (world.tracked('room').removal = binding())],
  [/outlives the creator/, world => Object.assign(world.tracked('crate'), { isLasting: false, creator: 'gone' })],
  [/lost the acknowledged edit a=3 to 1/, world => world.alter('crate', { props: { a: 1, moved: 4 } })],
  [/lost the acknowledged edit moved=4/, world => world.alter('crate', { props: { a: 2 } })],
  [/from where its last edit put it/, world => world.alter('crate', { position: [2, 0, 1] })],
  [/shows 2 after 3/, world => world.alter('counter', { props: { count: 2 } })],
  [/shows 5 after 3/, world => world.alter('counter', { props: { count: 5 } })],
  [/more than one holder/, world => (world.racers[1].isHolding = true)],
  [/racer unanswered/, world => (world.racers[1].answer = undefined)],
  [/without a word/, world => (world.racers[0].isHolding = false)],
  [/has 2 winners/, world => Object.assign(world.racers[1], { answer: 'granted', wasToldLost: true })],
  [/has 0 winners/, world => (world.racers[0] = racer('ada', 'taken'))],
  [/got 0 answers/, world => (world.history.calls[0].answers = 0)],
  [/got 2 answers/, world => (world.history.calls[1].answers = 2)],
  [/threw/, world => world.history.failures.push('a timer threw')],
  [/event 1 .* twice/, world => world.history.heard.get('bo')!.push(event(1))],
  [/event 2 .* after event 3/, world => world.history.heard.get('bo')!.push(event(2))],
  [/missed event 3/, world => world.history.heard.get('bo')!.pop()]
])('the checkers report %s', (violation, spoil) => {
  const world = new Fixture()
  spoil(world)
  const violations = world.check()
  expect(violations).not.toEqual([])
  expect(violations.filter(line => !violation.test(line))).toEqual([])
})

test.each<[string, Spoil]>([
  ['a settled world', () => {}],
  ['the other winner of two racing edits', world => world.alter('crate', { props: { a: 3, moved: 4 } })],
  ['an add that was handled but not answered', world => world.alter('counter', { props: { count: 4 } })],
  ["a timer's state on its way", world => (world.copy('timer').hash = 8)],
  ['a body in motion, seen late', world => world.alter('body', { position: [2, 0, 1] }, 'ada')]
])('the checkers pass %s', (_, change) => {
  const world = new Fixture()
  change(world)
  expect(world.check()).toEqual([])
})

test('an object may vanish only with the last of its holders', () => {
  const vanishedAfter = (dead: string[]): string[] => {
    const world = new Fixture()
    markForfeits(world.history, world.census, new Set(dead))
    world.drop('crate')
    return world.check()
  }
  expect(vanishedAfter(['ada', 'bo', 'cy'])).toEqual([])
  expect(vanishedAfter(['ada', 'bo'])).toEqual([expect.stringMatching(/vanished/)])
})

test('an edit lives on in a tombstone, and dies with it', () => {
  const isForfeitAfter = (dead: string): boolean => {
    const world = new Fixture()
    for (const peer of ['ada', 'bo', 'cy']) world.alter('crate', { props: {} }, peer)
    world.census.get('crate')!.find(({ peer }) => peer === 'bo')!.isRemoved = true
    markForfeits(world.history, world.census, new Set([dead]))
    return world.tracked('crate').edits.every(({ isForfeit }) => isForfeit)
  }
  expect([isForfeitAfter('bo'), isForfeitAfter('cy')]).toEqual([true, false])
})

test('an edit or a removal may be undone only if all who had it died', () => {
  const undoneAfter = (dead: string): string[] => {
    const world = new Fixture()
    world.alter('crate', { props: { a: 1, moved: 4 } }, 'ada')
    world.alter('crate', { props: { a: 1, moved: 4 } }, 'cy')
    world.tracked('crate').edits[2].isAcknowledged = false
    world.tracked('timer').removal = binding()
    world.copy('timer').isRemoved = true
    markForfeits(world.history, world.census, new Set([dead]))
    world.alter('crate', { props: { a: 1, moved: 4 } })
    world.copy('timer').isRemoved = false
    return world.check()
  }
  expect(undoneAfter('bo')).toEqual([])
  expect(undoneAfter('cy')).toEqual([expect.stringMatching(/lost the ack/), expect.stringMatching(/outlives an ack/)])
})
