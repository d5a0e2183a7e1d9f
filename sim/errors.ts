/** The caller's file or settings are at fault, and the message says how in one line. */
export class InputError extends Error {
  override readonly name = 'InputError'
}
