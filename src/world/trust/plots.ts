// A home is one tile. Every viewer hides what anyone but its owner and their guests has put there.
import { KeyedBuckets } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { positionOf } from '../keepers/ring.js'
import { valueOf } from '../ledger/values.js'
import { CALL_TIMEOUT_MS } from '../limits.js'
import type { Home, Vector3 } from '../model.js'
import { unlessMalformed } from '../records/shapes.js'
import { Refusal } from '../refusal.js'
import type { Entry } from '../store/entry.js'

const ASK_RATE = { burst: 3, perSecond: 0.1 }

export class Plots {
  /** The objects that claim to mark each plot, the first seen first. */
  private readonly markers = new Map<string, Entry[]>()
  private readonly marked = new WeakMap<Entry, { plot: string; hash: number; isDead: boolean }>()
  /** Whether its keepers have named it as its plot's. */
  private readonly verdicts = new WeakMap<Entry, boolean>()
  private readonly allowance = new KeyedBuckets<string>(ASK_RATE)

  constructor(private readonly core: Core) {}

  at(position: Readonly<Vector3>): string {
    const { tileX, tileZ } = this.core.store.spotOf(position, 0)
    return `${tileX},${tileZ}`
  }

  describe(owner: string, { plot, guests }: { plot: string; guests: readonly string[] }): Home {
    const { tileMetres: size } = this.core
    const [x, z] = plot.split(',').map(tile => (Number(tile) + 0.5) * size)
    return { owner, position: [x, 0, z], size, guests: [...guests] }
  }

  /** Throws unless this peer's person may build there. */
  checkPlace(position: Readonly<Vector3>): void {
    if (this.admits(position, this.core.person)) return
    if (!this.verdicts.has(this.markerOf(this.at(position))!)) this.confirm(this.at(position))
    throw new Refusal('forbidden', "That place is another person's home, where only they and their guests build.")
  }

  /** A claim must not hide what others have built. */
  checkVacant(plot: string, guests: readonly string[]): void {
    const { person, plans, store } = this.core
    if (!plans.follows(store.shelfAt(store.spotOf(this.describe(person, { plot, guests }).position, plans.self.zone))))
      throw new Refusal('forbidden', 'A plot can be claimed only from near it.')
    const isOthers = (entry: Entry): boolean =>
      ![person, ...guests].includes(entry.placer) && !entry.isDead && entry.isLasting
    if (this.standingOn(plot).some(isOthers)) throw new Refusal('taken', 'Others have built on that plot.')
  }

  admits(position: Readonly<Vector3>, person: string): boolean {
    const marker = this.markers.size > 0 ? this.markerOf(this.at(position)) : undefined
    return !marker || person === marker.owner || marker.deeds.latest!.home!.guests.includes(person)
  }

  /** By where it was put, so that what merely rolls or is carried in stays. */
  bars(entry: Entry): boolean {
    if (this.markers.size === 0 || entry.parent || entry.isOfScene) return false
    const { position } = entry.origin
    const plot = this.at(position)
    if (this.admits(position, entry.placer) || (!entry.blueprint.shared && this.admits(position, entry.owner)))
      return false
    // Unless certificates prove their descent, anyone can certify a marker, and the true keepers are asked first.
    const isConfirmed = this.verdicts.get(this.markerOf(plot)!) === true
    if (!isConfirmed) this.confirm(plot)
    return (
      isConfirmed ||
      (this.core.sheets.provenance.needsDescent && this.core.keepers.ledger.status.current?.running === false)
    )
  }

  /** For any object that has changed. */
  notice(entry: Entry): void {
    const [former, plot] = [this.marked.get(entry), entry.deeds.latest?.home?.plot]
    const { hash, isDead } = entry
    if (former ? former.hash === hash && former.isDead === isDead : !plot) return
    this.marked.set(entry, { plot: plot ?? former!.plot, hash, isDead })
    if (plot && !this.markers.get(plot)?.includes(entry))
      this.markers.set(plot, [...(this.markers.get(plot) ?? []), entry])
    for (const changed of new Set([former?.plot, plot])) if (changed) this.review(changed)
  }

  sweep(): void {
    const { entries } = this.core.store
    for (const [plot, markers] of this.markers) {
      const held = markers.filter(marker => entries.get(marker.id) === marker)
      if (held.length > 0) this.markers.set(plot, held)
      else this.markers.delete(plot)
    }
  }

  private claimants(plot: string): Entry[] {
    const { decrees } = this.core.keepers
    const stands = (marker: Entry): boolean =>
      marker.deeds.latest?.home?.plot === plot &&
      this.verdicts.get(marker) !== false &&
      !marker.isDead &&
      !decrees.evicted.has(marker.owner) &&
      this.at(marker.origin.position) === plot
    return this.markers.get(plot)?.filter(stands) ?? []
  }

  private markerOf(plot: string): Entry | undefined {
    return this.claimants(plot).at(0)
  }

  private standingOn(plot: string): Entry[] {
    const isOn = (entry: Entry): boolean => !entry.parent && !entry.isOfScene && this.at(entry.origin.position) === plot
    return [...this.core.store.entries.values()].filter(isOn)
  }

  private review(plot: string): void {
    for (const entry of this.standingOn(plot)) this.core.touch(entry)
  }

  private confirm(plot: string): void {
    const { now, keepers } = this.core
    if (!this.allowance.take(now, plot)) return
    const [key, claimants] = [`plot/${plot}`, this.claimants(plot)]
    const request = { kind: 'read', keys: [key], isStrict: true } as const
    keepers.ledger.groups.errands.ask(positionOf(key), request, { endsAt: now + CALL_TIMEOUT_MS }, outcome => {
      const record = typeof outcome !== 'string' && outcome.response.kind === 'values' && outcome.response.records.at(0)
      const named = record && unlessMalformed(() => valueOf('plot', record.value))?.marker
      for (const marker of record ? claimants : []) this.verdicts.set(marker, marker.id === named)
      this.review(plot)
    })
  }
}
