import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MAX_LINKS } from '../limits.js'
import { NO_SHORT_ID } from '../peers/known.js'
import { Reader, Writer } from './bytes.js'
import { LinkListWriter, readLinkList } from './link-list.js'

test('any changes to a link list come back as they were, in at most four bytes each', () => {
  const change = fc.oneof({ arbitrary: fc.nat(0xffffff), weight: 12 }, fc.constantFrom(NO_SHORT_ID, undefined))
  fc.assert(
    fc.property(fc.array(change, { maxLength: MAX_LINKS, size: 'max' }), slots => {
      const changes = slots.flatMap((shortId, slot) => (shortId === undefined ? [] : [[slot, shortId]]))
      fc.pre(changes.length > 0)
      const writer = new Writer(256)
      const list = new LinkListWriter(writer)
      for (const [slot, shortId] of changes) list.add(slot, shortId)
      const read: number[][] = []
      readLinkList(new Reader(writer.view().subarray(1)), (...one) => read.push(one))
      expect(read).toEqual(changes)
      expect(writer.length).toBeLessThanOrEqual(1 + 4 * changes.length)
    }),
    { seed: 1, numRuns: 300 }
  )
})
