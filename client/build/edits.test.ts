import { expect, test, vi } from 'vitest'
import type { ObjectOptions, Peer, WorldObject } from '../../src/browser.js'
import { Edits } from './edits.js'

test('what is placed is selected before anyone has acknowledged it', () => {
  const objects: object[] = []
  const spawn = ({ name }: ObjectOptions): Promise<never> => {
    objects.unshift({ id: name })
    return new Promise(() => {})
  }
  const selected: string[] = []
  const edits = new Edits({ spawn, look: () => ({ objects }) } as unknown as Peer, ({ id }) => selected.push(id))
  for (const name of ['box', 'cone']) void edits.place({ name })
  expect(selected).toEqual(['box', 'cone'])
})

test('a refused change is no step to undo', async () => {
  const set = vi.fn<WorldObject['set']>().mockResolvedValueOnce().mockRejectedValueOnce(new Error('no'))
  const box = { scale: 1, size: [1, 1, 1], set } as unknown as WorldObject
  const edits = new Edits({} as Peer, () => {})
  await edits.change(box, { scale: 2 })
  await expect(edits.change(box, { size: [40, 1, 1] })).rejects.toThrow('no')
  await edits.history.run('undo')
  expect(set).toHaveBeenLastCalledWith({ scale: 1 })
})
