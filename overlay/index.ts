// The protocol as its drivers see it.
export { createCard, decodeCard, MAX_CARD_BYTES, type Card, type CardFields, type Sign, type Verify } from './card.js'
export { delaunayEdges, voronoiCells } from './geometry/diagram.js'
export * from './limits.js'
export { createOverlay } from './overlay.js'
export { DHT_MAX_ANSWERS, DHT_RECORD_MS, DHT_REPLICAS } from './placing/tiles.js'
export { mix, seededRandom } from './random.js'
export type * from './types.js'
export { equalBytes, Malformed, Reader, Writer } from './wire/bytes.js'
