// A hook for Node's loader. It resolves `vorld/sim` from within this package, and so to the copy of Vorld that is running.
import type { ResolveHook } from 'node:module'

export const resolve: ResolveHook = (specifier, context, next) =>
  next(specifier, specifier === 'vorld/sim' ? { ...context, parentURL: import.meta.url } : context)
