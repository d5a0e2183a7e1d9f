/** The library's store, which holds this person's key and their share of each world. */
export const STORE = 'vorld'

// A browser that is set to keep nothing throws on any touch of its storage; a setting then lasts for one visit.
type Setting = 'name' | 'muted'

export function keep(setting: Setting, value: string): void {
  try {
    localStorage.setItem(`vorld.${setting}`, value)
  } catch {}
}

export function kept(setting: Setting): string | null {
  try {
    return localStorage.getItem(`vorld.${setting}`)
  } catch {
    return null
  }
}
