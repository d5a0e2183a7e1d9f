// Behaviours ask for nothing beyond what the editor may.
export type { Needs, Parts } from '../editing/needs.js'
