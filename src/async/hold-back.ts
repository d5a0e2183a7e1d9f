/** Passes items on, but those that come before `release` wait for it. Beyond `capacity` they are dropped. */
export function holdBack<Item>(
  capacity: number,
  pass: (item: Item) => void
): { take: (item: Item) => void; release: () => void } {
  let held: Item[] | undefined = []
  return {
    take(item) {
      if (!held) pass(item)
      else if (held.length < capacity) held.push(item)
    },
    release() {
      const items = held ?? []
      held = undefined
      for (const item of items) pass(item)
    }
  }
}
