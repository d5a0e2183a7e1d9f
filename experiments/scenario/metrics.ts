// Every figure that a run can give, by its name in tables, with its label in plots.
const METRICS = {
  recall: 'neighbours seen',
  ghosts: 'ghosts',
  drift: 'drift, mean (m)',
  driftP99: 'drift, 99th percentile (m)',
  updateAge: 'update age, mean (s)',
  updateAgeP99: 'update age, 99th percentile (s)',
  discovery: 'time to discover a neighbour, mean (s)',
  discoveryP99: 'time to discover a neighbour, 99th percentile (s)',
  discoveryMissed: 'neighbours that passed unseen',
  islands: 'islands, mean',
  islandsMax: 'islands, most',
  up: 'upload per peer (B/s)',
  upMax: 'upload of the busiest peer (B/s)',
  down: 'download per peer (B/s)',
  downMax: 'download of the busiest peer (B/s)',
  upWithHeaders: 'upload per peer, with headers (B/s)',
  downWithHeaders: 'download per peer, with headers (B/s)',
  serversUp: 'upload of all servers (B/s)',
  busiestUp: 'upload of the busiest peer or server (B/s)',
  gossipUp: 'upload of gossip per peer (B/s)',
  frames: 'frames per peer and second',
  links: 'links per peer',
  linksMax: 'links of the busiest peer',
  dials: 'dials per peer and second',
  joinSeconds: 'join time, mean (s)',
  joinSecondsP99: 'join time, 99th percentile (s)',
  joinHops: 'join hops, mean',
  unfinishedJoins: 'joins unfinished at the end',
  recoverySeconds: 'recovery after healing (s)',
  objectRecall: 'objects seen and up to date',
  lookUpRecall: 'look-ups that found their peer',
  lookUpRequests: 'requests per look-up',
  lookUpSeconds: 'time of a look-up (s)',
  bodyError: 'error of moving bodies, mean (m)',
  lag: 'lag of moving bodies, most (s)',
  lost: 'objects lost',
  diskShare: 'share of the objects on a disk, mean',
  diskShareMax: 'share of the objects on the fullest disk',
  failedGifts: 'last gifts that failed',
  keeping: "keepers' upload per peer (B/s)"
}

/** Beside the fixed ones: the upload of each kind of message, and what a protocol records itself. */
export type MetricName = keyof typeof METRICS | `up.${string}` | `own.${string}`
export const METRIC_NAMES = Object.keys(METRICS) as MetricName[]

/** Shares that should be whole. */
export const RECALLS: readonly MetricName[] = ['recall', 'objectRecall', 'lookUpRecall']
export const SHARES: readonly MetricName[] = [...RECALLS, 'ghosts', 'discoveryMissed', 'diskShare', 'diskShareMax']

export const SAMPLED = ['recall', 'drift', 'up', 'links', 'islands'] as const
export const DISTRIBUTED = {
  drift: 'drift (m)',
  updateAge: 'update age (s)',
  discovery: 'time to discover a neighbour (s)',
  up: 'upload of a peer (B/s)',
  joinSeconds: 'join time (s)'
}

export function isMetric(name: string): name is MetricName {
  return Object.hasOwn(METRICS, name) || /^(up|own)\.\w+$/.test(name)
}

export function labelOf(name: MetricName): string {
  const [group, inner] = name.split('.')
  if (inner === undefined) return METRICS[name as keyof typeof METRICS]
  return group === 'up' ? `upload per peer: ${inWords(inner)} (B/s)` : inWords(inner)
}

/** From camel case. */
export function inWords(name: string): string {
  return name.replace(/(?<=[a-z])([A-Z](?=[a-z])|\d+)/g, start => ` ${start.toLowerCase()}`)
}

/** The least and the most that it can be. */
export function boundsOf(name: MetricName): [number, number] {
  if (name.startsWith('own.')) return [-Infinity, Infinity]
  return SHARES.includes(name) ? [0, 1] : [name.startsWith('islands') ? 1 : 0, Infinity]
}
