import type { LoadTools } from '../../formats/models/import.js'

export const loadModelTools: LoadTools = async () => (await import('./model-tools.js')).modelTools
