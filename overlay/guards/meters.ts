import { Bucket } from './bucket.js'
import * as rates from './rates.js'

/** What one link has used of each rate. */
export class Meters {
  readonly workOut = new Bucket(rates.WORK)
  readonly workIn = new Bucket(rates.TOLERATED_WORK)
  readonly cards = new Bucket(rates.CARDS)
  leads = 0
  whos = 0
  // Most links never need the rest.
  shouts: Bucket | undefined = undefined
  strayShouts: Bucket | undefined = undefined
  parcels: Bucket | undefined = undefined
  modestParcels: Bucket | undefined = undefined
  routedLeads: Bucket | undefined = undefined
}
