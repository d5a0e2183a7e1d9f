// A crowd is too slow to simulate here, so these stand in for the world around one object.
import { expect, test } from 'vitest'
import { jsonBytes } from '../../../model/json.js'
import { MAX_STATE_BYTES } from '../../../model/limits.js'
import type { BehaviourContext, Json } from '../../../model/objects.js'
import { BUILT_IN } from './index.js'

const crowd = Array.from({ length: 300 }, (_, index) => ({ id: `${'a'.repeat(52)}.${4e9 + index}` }))
const awkward = [-1 / 3, 1 / 7, -1 / 9]

test.each<[string, Record<string, Json>, number]>([
  ['trigger', {}, 48],
  ['seat', { capacity: 16, offset: awkward, spacing: awkward }, 16]
])('the fullest %s fits the state of an object', (type, given, most) => {
  const behaviour = BUILT_IN[type]
  const settings = behaviour.settings?.(given)
  const props = {}
  const taken = new Set<unknown>()
  const self = {
    settings,
    state: behaviour.state?.(settings),
    worldSize: [1, 1, 1],
    avatars: () => crowd,
    set: (changes: object) => Object.assign(props, changes),
    emit: (_event: string, _data: Json, by: string) => taken.add(by)
  } as unknown as BehaviourContext<unknown, unknown>
  for (const { id } of crowd) behaviour.messages?.sit(self, { data: null, by: id })
  behaviour.tick?.(self)
  expect(taken.size).toBe(most)
  expect(jsonBytes([self.state, props]).length).toBeLessThan(MAX_STATE_BYTES)
})
