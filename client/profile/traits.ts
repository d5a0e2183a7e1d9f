// A person's name and outfit are kept in the browser and saved with the world. Of the two, the later choice wins: the
// browser may be stale, but it may also have closed before it could save.
// A random default is saved under a key of its own, so it can never overwrite a choice.
import type { Peer } from '../../src/browser.js'
import { readSetting, storeSetting, type Trait } from '../ui/settings.js'

/** A slider gives dozens of values a second. */
const SAVE_EVERY_MS = 500
/** While the saved values cannot be reached, the wait doubles from the first to the last. */
const [FIRST_RETRY_MS, LAST_RETRY_MS] = [2000, 30_000]

/** The `at` of a random default. */
const DEFAULT_AT = -1

/** `at` is when it was chosen, in milliseconds since 1970. */
type Choice = { value: string; at: number }

function isChoice(saved: unknown): saved is Choice {
  const { value, at } = (saved ?? {}) as Partial<Choice>
  return typeof value === 'string' && typeof at === 'number'
}

/** Version 0.1 noted no time, so what it kept counts as chosen at 0. */
function storedChoice(trait: Trait): Choice | undefined {
  const value = readSetting(trait)
  return value ? { value, at: Number(readSetting(`${trait}-chosen-at`)) || 0 } : undefined
}

function storeChoice(trait: Trait, { value, at }: Choice): void {
  storeSetting(trait, value)
  storeSetting(`${trait}-chosen-at`, String(at))
}

/** What to enter with: the browser's copy, or else `fallback`. */
export function localTrait(trait: Trait, fallback: string): string {
  const choice = storedChoice(trait) ?? { value: fallback, at: DEFAULT_AT }
  storeChoice(trait, choice)
  return choice.value
}

/** Marks the stored traits as defaults, for when another identity is imported: that person chose none of them. */
export function disownTraits(): void {
  for (const trait of ['name', 'outfit'] as const) storeSetting(`${trait}-chosen-at`, String(DEFAULT_AT))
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
    const local = storedChoice(trait) ?? { value: peer.avatar[trait], at: DEFAULT_AT }
    const key = local.at === DEFAULT_AT ? `default.${trait}` : trait
    const saved = (await peer.saved(trait)) ?? (key === trait ? null : await peer.saved(key))
    if (chosen) return
    if (!isChoice(saved) || saved.at < local.at) return peer.save(key, local)
    wearer.adopt(saved.value)
    storeChoice(trait, saved)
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
    chosen = { value, at: Math.max(Date.now(), (storedChoice(trait)?.at ?? 0) + 1) }
    storeChoice(trait, chosen)
    if (!isResting) save(chosen)
  }
}
