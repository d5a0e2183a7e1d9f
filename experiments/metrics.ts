// Every figure that a run can give, by its name in tables, with its label in plots.
export const METRICS = {
  recall: 'neighbours seen (share)',
  ghosts: 'ghosts (share)',
  drift: 'drift, mean (m)',
  driftP99: 'drift, 99th percentile (m)',
  updateAge: 'update age, mean (s)',
  updateAgeP99: 'update age, 99th percentile (s)',
  up: 'upload a peer (B/s)',
  upMax: 'upload of the busiest peer (B/s)',
  down: 'download a peer (B/s)',
  downMax: 'download of the busiest peer (B/s)',
  upWithHeaders: 'upload a peer, with headers (B/s)',
  downWithHeaders: 'download a peer, with headers (B/s)',
  serversUp: 'upload of all servers (B/s)',
  busiestUp: 'upload of the busiest peer or server (B/s)',
  frames: 'frames a peer and second',
  links: 'links a peer',
  linksMax: 'links of the busiest peer',
  dials: 'dials a peer and second',
  joinSeconds: 'join time, mean (s)',
  joinSecondsP99: 'join time, 99th percentile (s)',
  joinHops: 'join hops, mean',
  unfinishedJoins: 'joins unfinished at the end',
  recoverySeconds: 'recovery after healing (s)',
  objectRecall: 'objects seen and up to date (share)',
  bodyError: 'error of moving bodies, mean (m)',
  lag: 'lag of moving bodies, most (s)',
  lost: 'objects lost',
  diskShare: 'share of the objects on a disk, mean',
  diskShareMax: 'share of the objects on the fullest disk',
  failedGifts: 'last gifts that failed',
  keeping: "keepers' upload a peer (B/s)"
}

export type MetricName = keyof typeof METRICS
export const METRIC_NAMES = Object.keys(METRICS) as MetricName[]
