// The zones for which a peer asks a region's keepers: a few, or all but a few.

export interface Zones {
  /** Empty for all. */
  readonly only: readonly number[]
  readonly skipped: readonly number[]
}

export const ALL_ZONES: Zones = { only: [], skipped: [] }

export function isAmong({ only, skipped }: Zones, zone: number): boolean {
  return (only.length === 0 || only.includes(zone)) && !skipped.includes(zone)
}

/** Whether they include any that the others do not. */
export function isWider(zones: Zones, others: Zones): boolean {
  if (zones.only.length > 0) return zones.only.some(zone => !isAmong(others, zone))
  return others.only.length > 0 || others.skipped.some(zone => isAmong(zones, zone))
}
