/** A map that forgets what was set longest ago. */
export class Recent<Key, Value> extends Map<Key, Value> {
  readonly #capacity: number

  constructor(capacity: number) {
    super()
    this.#capacity = capacity
  }

  override set(key: Key, value: Value): this {
    this.delete(key)
    if (this.size >= this.#capacity) this.delete(this.keys().next().value as Key)
    return super.set(key, value)
  }
}
