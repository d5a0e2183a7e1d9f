// vorld/three
export { WorldView, type WorldViewOptions } from './world-view.js'
export type { Draw, Drawing } from './drawings.js'
export type { Hit } from './picking.js'
