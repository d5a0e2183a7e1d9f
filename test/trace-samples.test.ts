// Published traces. The simulator's own tests may not import src/testing.
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readTrace } from '../sim/workloads/traces/trace.js'
import { lacksSamples, SAMPLES } from '../src/testing/samples.js'

test.skipIf(lacksSamples)('reads two recordings of pedestrians, and says what each needs', () => {
  const [students, zara] = ['ucy_students001.txt', 'ucy_zara02_obsmat.txt'].map(name => join(SAMPLES, 'traces', name))
  expect(() => readTrace(students)).toThrow('column 1 are whole numbers: add --frame-rate')
  expect(readTrace(students, { frameRate: 25 }).ids).toHaveLength(415)
  expect(() => readTrace(zara)).toThrow('--columns t,id,x,-,z, and add --frame-rate')
  const { ids, topSpeed } = readTrace(zara, { columns: ['t', 'id', 'x', '-', 'z'], frameRate: 25 })
  expect([ids.length, ids[0], topSpeed < 4]).toEqual([204, '1', true])
})
