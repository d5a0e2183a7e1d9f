// The zones for which a peer asks a region's keepers: one container's, or all but some.

export interface Zones {
  /** 0 for any. */
  readonly only: number
  readonly skipped: readonly number[]
}

export const ALL_ZONES: Zones = { only: 0, skipped: [] }

export function isAmong({ only, skipped }: Zones, zone: number): boolean {
  return (only === 0 || zone === only) && !skipped.includes(zone)
}

/** Whether they include any that the others do not. */
export function isWider(zones: Zones, others: Zones): boolean {
  if (others.only !== 0) return zones.only !== others.only
  return others.skipped.some(zone => isAmong(zones, zone))
}
