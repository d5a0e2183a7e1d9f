// vorld/voice
export { startVoice } from './voice.js'
export type { Voice, VoiceOptions } from './types.js'
