// One JSON-RPC method: its parameters' shape is checked here, and their values by the library.
import { z } from 'zod'
import { VorldError } from '../../src/index.js'
import { INVALID_PARAMS, REFUSED, RpcError } from './errors.js'
import type { Method } from './server.js'

export const Vector = z.tuple([z.number(), z.number(), z.number()], 'expected [x, y, z]')
export const Nothing = z.union([z.strictObject({}), z.tuple([])], 'expected none')

/** The library checks what is in it. */
export const mapOf = <T>(): z.ZodType<T> =>
  z.custom<T>(value => typeof value === 'object' && value !== null && !Array.isArray(value), 'expected an object')

export function method<Params>(shape: z.ZodType<Params>, run: (params: Params) => unknown): Method {
  return params => {
    const parsed = shape.safeParse(params ?? {})
    if (!parsed.success) {
      const [{ path, message }] = parsed.error.issues
      throw new RpcError(INVALID_PARAMS, `${z.core.toDotPath(['params', ...path])}: ${message}`)
    }
    try {
      const result = run(parsed.data)
      return result instanceof Promise ? result.catch(translate) : result
    } catch (error) {
      return translate(error)
    }
  }
}

function translate(error: unknown): never {
  if (!(error instanceof VorldError)) throw error
  const code = error.code === 'bad-option' || error.code === 'bad-coordinates' ? INVALID_PARAMS : REFUSED
  throw new RpcError(code, error.message, { reason: error.code, why: error.why })
}
