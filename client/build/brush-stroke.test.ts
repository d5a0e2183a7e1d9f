import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { VorldError, type PaintStroke } from '../../src/browser.js'
import { BrushStroke } from './brush-stroke.js'
import { History } from './history.js'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

/** Paints from the origin, and is refused from `homeAt` along x. */
function begin(homeAt = Infinity) {
  const [dabs, history, refused, undoStroke] = [[] as PaintStroke[], new History(), vi.fn(), vi.fn(async () => true)]
  const paint = async (dab: PaintStroke) => {
    if (dab.position[0] >= homeAt) throw new VorldError('forbidden', 'A home.')
    dabs.push(dab)
  }
  const parts = { peer: { paint, undoStroke, sculpt: vi.fn(), flatten: vi.fn() }, history, refused }
  const stroke = new BrushStroke(parts, { tool: 'paint', radius: 5, color: '#ff0000' }, [0, 0, 0])
  return { stroke, dabs, history, refused, undoStroke }
}

test('a quick swipe is finished with no gap, at ten dabs a second at most, and is one step', async () => {
  const { stroke, dabs, history, undoStroke } = begin()
  stroke.moveTo([46, 0, 0])
  stroke.release()
  await vi.advanceTimersByTimeAsync(999)
  expect(dabs.length).toBeLessThanOrEqual(10)
  await vi.runAllTimersAsync()
  const made = dabs.splice(0)
  expect(made).toMatchObject(
    Array.from({ length: 16 }, (_, i) => ({ position: [expect.closeTo(3 * i), 0, 0], continues: i > 0 }))
  )
  for (const action of ['undo', 'undo', 'redo'] as const) await history.run(action)
  expect([undoStroke.mock.calls.length, dabs]).toEqual([1, made])
})

test.each([
  [0, 0],
  [5, 2]
])('a refusal at %i m ends the stroke, is told once, and leaves only what was made to undo', async (homeAt, made) => {
  const { stroke, dabs, history, refused, undoStroke } = begin(homeAt)
  stroke.moveTo([20, 0, 0])
  await vi.advanceTimersByTimeAsync(5000)
  stroke.moveTo([-20, 0, 0])
  for (const action of ['undo', 'redo'] as const) await history.run(action)
  expect([refused, undoStroke].map(({ mock }) => mock.calls.length)).toEqual([1, Math.sign(made)])
  expect(dabs).toHaveLength(2 * made)
})
