// What a swarm's peers used, from the totals that they report each second.
import { acksFor, headersFor, Histogram, ratio, upkeepFor, type Sample } from '../../sim/index.js'
import type { Result } from '../jobs/job.js'
import type { Member } from './members.js'
import { COUNTERS, type Counters } from './requests.js'

type Use = Counters & { seconds: number }

const nothing = (): Use => ({ up: 0, down: 0, framesUp: 0, framesDown: 0, gossipUp: 0, dials: 0, seconds: 0 })

export class Meter {
  private readonly last = new Map<Member, Counters>()
  private readonly measured = new Map<Member, Use>()
  private readonly links = new Histogram()

  /** `isMeasured` is about the second that ends now. */
  sample(members: readonly Member[], isMeasured: boolean): Pick<Sample, 'up' | 'links'> {
    let [up, links] = [0, 0]
    for (const member of members) {
      if (!member.observation) continue
      const { counters } = member.observation
      const last = this.last.get(member)
      // One that failed to enter has begun again from nothing.
      const before = last && last.up <= counters.up ? last : nothing()
      this.last.set(member, counters)
      up += counters.up - before.up
      links += member.observation.links
      if (!isMeasured) continue
      const use = this.measured.get(member) ?? nothing()
      for (const name of COUNTERS) use[name] += counters[name] - before[name]
      use.seconds++
      this.measured.set(member, use)
      this.links.add(member.observation.links)
    }
    return { up: ratio(up, members.length), links: ratio(links, members.length) }
  }

  get metrics(): Result['metrics'] {
    const total = (name: keyof Use): number => [...this.measured.values()].reduce((sum, use) => sum + use[name], 0)
    const rate = (amount: number): number | null => ratio(amount, total('seconds'))
    const withHeaders = (bytes: number, frames: number): number | null =>
      rate(
        bytes + frames * (headersFor(bytes / (frames || 1), false) + acksFor(0, false)) + upkeepFor(total('dials'), 0)
      )
    const upMax = this.spreadOf('up').quantile(1)
    return {
      up: rate(total('up')),
      upMax,
      down: rate(total('down')),
      downMax: this.spreadOf('down').quantile(1),
      upWithHeaders: withHeaders(total('up'), total('framesUp')),
      downWithHeaders: withHeaders(total('down'), total('framesDown')),
      busiestUp: upMax,
      gossipUp: rate(total('gossipUp')),
      frames: rate(total('framesUp')),
      links: this.links.mean,
      linksMax: this.links.quantile(1),
      dials: rate(total('dials'))
    }
  }

  /** Of the peers' rates. */
  spreadOf(name: keyof Counters): Histogram {
    const rates = new Histogram()
    for (const use of this.measured.values()) rates.add(use[name] / use.seconds)
    return rates
  }
}
