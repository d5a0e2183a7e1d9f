// A person's name and outfit are kept in the browser and saved with the world. Of the two, the later choice stands: the
// browser may be stale, but it may also have closed before it could save.
// What the page made up is saved under a key of its own, so it can never take the place of what somebody chose.
import type { Peer } from '../../src/browser.js'
import { keep, kept, type Trait } from '../ui/settings.js'

/** A slider gives dozens of values a second. */
const SAVE_EVERY_MS = 500
/** While the saved values cannot be reached, the wait doubles from the first to the last. */
const [FIRST_RETRY_MS, LAST_RETRY_MS] = [2000, 30_000]

/** As `at`, for what nobody chose. */
const MADE_UP = -1

/** `at` is when it was chosen, in milliseconds since 1970. */
type Choice = { value: string; at: number }

function isChoice(saved: unknown): saved is Choice {
  const { value, at } = (saved ?? {}) as Partial<Choice>
  return typeof value === 'string' && typeof at === 'number'
}

/** Version 0.1 noted no time, so what it kept counts as chosen at 0. */
function keptChoice(trait: Trait): Choice | undefined {
  const value = kept(trait)
  return value ? { value, at: Number(kept(`${trait}-chosen-at`)) || 0 } : undefined
}

function keepChoice(trait: Trait, { value, at }: Choice): void {
  keep(trait, value)
  keep(`${trait}-chosen-at`, String(at))
}

/** What to enter with: the browser's copy, or else `madeUp`. */
export function localTrait(trait: Trait, madeUp: string): string {
  const choice = keptChoice(trait) ?? { value: madeUp, at: MADE_UP }
  keepChoice(trait, choice)
  return choice.value
}

/** For when another person takes over this browser, who has chosen none of what it holds. */
export function disownTraits(): void {
  for (const trait of ['name', 'outfit'] as const) keep(`${trait}-chosen-at`, String(MADE_UP))
}

interface Wearer {
  /** Puts a saved value on the avatar. */
  adopt(value: string): void
  unsaved(error: unknown): void
}

/** Loads the saved value. Returns a function to call with each value that the visitor chooses. */
export function followTrait(
  peer: Pick<Peer, 'avatar' | 'save' | 'saved'>,
  trait: Trait,
  wearer: Wearer
): (value: string) => void {
  let chosen: Choice | undefined
  let isResting = false

  async function load(): Promise<void> {
    const local = keptChoice(trait) ?? { value: peer.avatar[trait], at: MADE_UP }
    const key = local.at === MADE_UP ? `default.${trait}` : trait
    const saved = (await peer.saved(trait)) ?? (key === trait ? null : await peer.saved(key))
    if (chosen) return
    if (!isChoice(saved) || saved.at < local.at) return peer.save(key, local)
    wearer.adopt(saved.value)
    keepChoice(trait, saved)
  }

  function keepLoading(retryMs: number): void {
    if (chosen) return
    load().catch(() => setTimeout(() => keepLoading(Math.min(2 * retryMs, LAST_RETRY_MS)), retryMs))
  }

  function save(choice: Choice): void {
    isResting = true
    setTimeout(() => {
      isResting = false
      if (chosen && chosen !== choice) save(chosen)
    }, SAVE_EVERY_MS)
    peer.save(trait, choice).catch((error: unknown) => choice === chosen && wearer.unsaved(error))
  }

  keepLoading(FIRST_RETRY_MS)
  return value => {
    // Another device's clock may be ahead.
    chosen = { value, at: Math.max(Date.now(), (keptChoice(trait)?.at ?? 0) + 1) }
    keepChoice(trait, chosen)
    if (!isResting) save(chosen)
  }
}
