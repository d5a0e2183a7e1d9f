import { expect, test } from 'vitest'
import { DEFAULT_KNOBS } from '../knobs.js'
import { Link } from './link.js'
import { Uplink } from './uplink.js'

/** Five links of 100 ms, oldest first, just after a probe at 10 s. */
function probed() {
  const active = Array.from({ length: 5 }, (_, id) => new Link(id, id, new Uint8Array(0), true, 'active', id))
  for (const { clock } of active) clock.echoed(9000, 8900, 0)
  const core = { now: 10_000, links: { active, ping() {} }, tuning: DEFAULT_KNOBS }
  const uplink = new Uplink(core as never)
  uplink.doubt()
  uplink.sweep()
  const echo = (link: number, now: number, heldMs = 0): void => {
    active[link].clock.echoed((core.now = now), 10_000, heldMs)
    uplink.echoed(active[link])
  }
  return { uplink, echo }
}

test('the first answer to a probe measures the queue', () => {
  const { uplink, echo } = probed()
  echo(1, 11_100)
  expect(uplink.isJammed).toBe(true)
  echo(0, 13_000)
  expect(uplink.sweep()).toBeCloseTo(1000, -1)
})

test('a link that was not pinged cannot claim a queue', () => {
  const { uplink, echo } = probed()
  echo(4, 12_000)
  expect([uplink.isJammed, uplink.sweep()]).toEqual([false, 0])
})

test('no hold time makes an answer later than it is', () => {
  const { uplink, echo } = probed()
  echo(0, 10_050, 65_536 - 5000)
  expect([uplink.isJammed, uplink.sweep()]).toEqual([false, 0])
})
