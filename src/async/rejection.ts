// A rejected promise that does not end the process if it is left alone, but does not pass in silence either.
import { ignore } from './signals.js'

/** `await` skips the `then` of a plain promise, but not that of a subclass. */
class Watched extends Promise<never> {
  isHandled = false

  // oxlint-disable-next-line unicorn/no-thenable
  override then<A, B>(
    fulfilled?: ((value: never) => A | PromiseLike<A>) | null,
    rejected?: ((reason: unknown) => B | PromiseLike<B>) | null
  ): Promise<A | B> {
    this.isHandled = true
    return super.then(fulfilled, rejected)
  }
}

export function rejection(error: unknown, unhandled: () => void): Promise<never> {
  const promise = new Watched((_, reject) => reject(error))
  Promise.prototype.then.call(promise, undefined, ignore).catch(ignore)
  setTimeout(() => promise.isHandled || unhandled())
  return promise
}
