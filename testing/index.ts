// `vorld/testing`: the library's `Peer` on the simulator. It loads no libp2p, so it has its own copy of these exports.
export type * from '../src/api/types.js'
export type * from './types.js'
export { VorldError, type VorldErrorCode } from '../src/api/errors.js'
export { createBot } from '../src/peer/bot/bot.js'
export { createSimulation } from './simulation.js'
