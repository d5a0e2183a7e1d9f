// Running time that can be paused, kept so that it changes only when it is.
import type { Behaviour, BehaviourContext } from '../../../model/objects.js'

export interface Stopwatch {
  /** When it last started; null while it is stopped. */
  since: number | null
  /** Seconds that it had run by then. */
  before: number
}

export function stopwatch({ running }: { running: boolean }): Stopwatch {
  return { since: running ? 0 : null, before: 0 }
}

export function reading({ since, before }: Stopwatch, time: number): number {
  return before + (since === null ? 0 : Math.max(0, time - since))
}

/** The messages `start`, `stop` and `toggle`. `changed` lets the object answer before its next tick. */
export function stopwatchMessages<State extends Stopwatch, Settings>(
  changed: (self: BehaviourContext<State, Settings>) => void
): Behaviour<State, Settings>['messages'] {
  const run = (self: BehaviourContext<State, Settings>, shouldRun: boolean): void => {
    if (shouldRun === (self.state.since !== null)) return
    self.state.before = reading(self.state, self.time)
    self.state.since = shouldRun ? self.time : null
    changed(self)
  }
  return {
    start: self => run(self, true),
    stop: self => run(self, false),
    toggle: self => run(self, self.state.since === null)
  }
}
