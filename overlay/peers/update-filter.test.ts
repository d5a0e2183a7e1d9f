import { expect, test, vi } from 'vitest'
import { LinkClock } from '../links/clock.js'
import { Pose } from '../motion/pose.js'
import { tune } from '../tuning.js'
import { UpdateFilter } from './update-filter.js'
import { KnownPeer } from './known.js'

test('refused sources are asked in turn, so a primary source that owes a place is among them', () => {
  const core = {
    now: 0,
    tuning: tune({ aoi: 50, maxSpeed: 10 }),
    self: new KnownPeer(2),
    outbox: { flushWithin: () => {} }
  }
  const updateFilter = new UpdateFilter(core as never)
  const known = new KnownPeer(1)
  const sources = Array.from({ length: 3 }, () => ({ isTrusted: true, bindings: [known], notify: vi.fn() }))
  Object.assign(known, { sources, refusedSources: sources, primary: sources[0], isCurrent: true })
  for (; core.now < 1500; core.now += 100) {
    known.pose.time = core.now
    updateFilter.sweep(known)
  }
  expect(sources.map(({ notify }) => notify.mock.calls.length > 0)).toEqual([true, true, true])
})

test.each(['echoes', 'stays silent'])(
  "a relay's poses count only while the subject's own link opens, if that %s",
  how => {
    const clock = new LinkClock()
    const taken: number[] = []
    const core = {
      now: 1000,
      tuning: tune({ aoi: 50, maxSpeed: 10 }),
      budget: { stretchAt: () => 1 },
      peerTable: { takePose: (_: KnownPeer, { time }: Pose) => taken.push(time) }
    }
    const relay = { isTrusted: true }
    const known = Object.assign(new KnownPeer(1), {
      link: { isListed: true, since: 900, clock },
      primary: relay,
      sources: [relay]
    })
    known.siteX = 0
    known.pose.time = 700
    const relayPose = (time: number) =>
      new UpdateFilter(core as never).receive(
        known,
        Object.assign(new Pose(), { time, sequence: time / 100 }),
        undefined,
        relay as never
      )
    relayPose(800)
    if (how === 'echoes') clock.echoed(1000, 800, 0)
    else core.now += 1000
    relayPose(900)
    expect(taken).toEqual([800])
  }
)
