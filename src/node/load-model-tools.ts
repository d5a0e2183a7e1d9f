import type { LoadTools } from '../models/import.js'

export const loadModelTools: LoadTools = async () => (await import('./model-tools.js')).modelTools
