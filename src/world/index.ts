// The shared world as its drivers see it.
export { blueprintOf, checkedBlueprint, type Blueprint } from './blueprint.js'
export * from './limits.js'
export type * from './model.js'
export { Refusal, type RefusalCode } from './refusal.js'
export type * from './types.js'
export { createSheetCache } from './records/sheet.js'
export { checkedScene } from './store/scene.js'
export { createSharedWorld } from './world.js'
