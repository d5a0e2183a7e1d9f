import { expect, test } from 'vitest'
import { sourceOf } from './proxy.js'

// These addresses are only ever compared.
const [PROXY, VISITOR, CLAIMED, UNKNOWN] = ['127.0.0.1', '11.0.0.1', '11.0.0.2', '0.0.0.0']
const [NONE, EXPECTED, TRUSTED] = [{ isExpected: false }, { isExpected: true }, { isExpected: true, trusted: PROXY }]

test.each([
  [NONE, PROXY, undefined, PROXY],
  [NONE, PROXY, CLAIMED, UNKNOWN],
  [EXPECTED, PROXY, undefined, UNKNOWN],
  [EXPECTED, '172.17.0.1', CLAIMED, UNKNOWN],
  [TRUSTED, VISITOR, CLAIMED, VISITOR],
  [TRUSTED, `::ffff:${PROXY}`, `${CLAIMED}, ${VISITOR}`, VISITOR],
  [TRUSTED, PROXY, '127.0.0.1', UNKNOWN],
  [TRUSTED, PROXY, 'nonsense', UNKNOWN],
  [TRUSTED, PROXY, undefined, UNKNOWN]
])('with %j, a socket from %s that is forwarded for %s counts as from %s', (proxy, remoteAddress, header, source) => {
  expect(sourceOf({ headers: header ? { 'x-forwarded-for': header } : {}, socket: { remoteAddress } }, proxy)).toBe(
    source
  )
})
