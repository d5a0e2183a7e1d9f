import type { TraceOptions, WanderOptions } from '../../../sim/index.js'
import type { Range } from '../../terminal/flags.js'

export interface SimFlags extends TraceOptions {
  trace?: string
  peers: number
  duration: number
  speed: number
  size?: number
  model: WanderOptions['model']
  stay?: number
  protocol: string
  parameter?: Record<string, number>
  aoi: number
  maxSpeed?: number
  exit: 'leave' | 'crash'
  latency: Range
  dialRtts: number
  blocked: number
  browsers: number
  transport: 'tcp' | 'webrtc'
  jitter: number
  loss: number
  uploadCap?: number
  uploadBudget?: number
  clockSkew: number
  dht: boolean
  partition?: Range
  oneWay?: boolean
  freeze?: Range
  freezeShare: number
  crash?: number
  crashShare: number
  seed: number
  measureFrom?: number
  views?: string
  watch?: string
  replay?: string
  json?: boolean
}
