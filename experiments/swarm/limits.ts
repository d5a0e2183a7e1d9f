/** Far more than one machine can run in real time. */
export const MAX_SWARM_PEERS = 5000
