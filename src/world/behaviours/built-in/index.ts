// The behaviours that every peer can run.
import type { Behaviours } from '../../../model/world.js'
import { button } from './button.js'
import { callStack } from './call-stack.js'
import { counter } from './counter.js'
import { follower } from './follower.js'
import { interpolator } from './interpolator.js'
import { keyframes } from './keyframes.js'
import { path } from './path.js'
import { seat } from './seat.js'
import { sign } from './sign.js'
import { sound } from './sound.js'
import { spawner } from './spawner.js'
import { spinner } from './spinner.js'
import { onOffSwitch } from './switch.js'
import { teleporter } from './teleporter.js'
import { timer } from './timer.js'
import { tokenRing } from './token-ring.js'
import { trigger } from './trigger.js'

export const BUILT_IN: Behaviours = Object.freeze({
  timer,
  trigger,
  button,
  switch: onOffSwitch,
  counter,
  spinner,
  path,
  interpolator,
  keyframes,
  follower,
  seat,
  spawner,
  teleporter,
  sign,
  sound,
  'token-ring': tokenRing,
  'call-stack': callStack
})
