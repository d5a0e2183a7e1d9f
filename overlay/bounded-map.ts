/** A map that drops its oldest entry when it is full. Setting a key makes it the newest. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  constructor(private readonly capacity: number) {
    super()
  }

  override set(key: Key, value: Value): this {
    this.delete(key)
    if (this.size >= this.capacity) this.delete(this.keys().next().value!)
    return super.set(key, value)
  }
}
