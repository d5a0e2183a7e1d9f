import { expect, test, vi } from 'vitest'
import { Journal } from './journal.js'

const bytes = (value: number): Uint8Array => Uint8Array.of(value)

function setUp(): { journal: Journal; writes: object[] } {
  const writes: object[] = []
  return { journal: new Journal({ isLasting: true, write: one => writes.push(Object.fromEntries(one)) }), writes }
}

test('changes make one write, for which each value is encoded once', () => {
  const { journal, writes } = setUp()
  const encode = vi.fn(() => bytes(1))
  journal.set('a', encode)
  journal.set('a', encode)
  journal.set('b', undefined)
  journal.flush(0)
  expect(writes).toStrictEqual([{ a: bytes(1), b: undefined }])
  expect(encode).toHaveBeenCalledOnce()
})

test('a caller waits for the changes before its call, and for no later ones', () => {
  const { journal, writes } = setUp()
  const synced: string[] = []
  journal.afterSync(() => synced.push('idle'))
  journal.set('a', bytes(1))
  journal.flush(0)
  journal.afterSync(() => synced.push('a'))
  journal.set('b', bytes(2))
  journal.afterSync(() => synced.push('b'))
  journal.flush(0)
  expect([synced, writes.length]).toEqual([['idle'], 1])
  journal.written(0, undefined)
  expect(synced).toEqual(['idle', 'a'])
  journal.flush(0)
  journal.written(0, undefined)
  expect(synced).toEqual(['idle', 'a', 'b'])
})

test('a failed write is told to all who wait, and is repeated after 2 s with what has come since', () => {
  const { journal, writes } = setUp()
  const synced = vi.fn()
  journal.set('a', bytes(1))
  journal.set('b', bytes(1))
  journal.flush(0)
  journal.set('b', bytes(2))
  journal.afterSync(synced)
  journal.written(100, 'no space')
  expect(synced).toHaveBeenCalledExactlyOnceWith('no space')
  journal.flush(2099)
  expect([writes.length, journal.deadline, journal.failure]).toEqual([1, 2100, 'no space'])
  journal.flush(2100)
  journal.written(2100, undefined)
  expect([writes[1], journal.failure]).toEqual([{ a: bytes(1), b: bytes(2) }, undefined])
})
