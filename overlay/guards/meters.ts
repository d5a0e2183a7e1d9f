import type { Bucket } from './bucket.js'

/** What one link has used of each rate, but for the work of its frames. */
export class Meters {
  leads = 0
  whos = 0
  // Most links never need the rest.
  peerRecords: Bucket | undefined = undefined
  shouts: Bucket | undefined = undefined
  strayShouts: Bucket | undefined = undefined
  parcels: Bucket | undefined = undefined
  modestParcels: Bucket | undefined = undefined
  routedLeads: Bucket | undefined = undefined
}
