// A hook for Node's loader that reports each imported file to the parent process.
import { writeFileSync } from 'node:fs'
import type { ResolveHook } from 'node:module'
import { fileURLToPath } from 'node:url'

/** Standard output is the module's own. */
const REPORT_DESCRIPTOR = 3

export function report(file: string): void {
  writeFileSync(REPORT_DESCRIPTOR, `${file}\0`)
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(specifier, context)
  if (resolved.url.startsWith('file:')) report(fileURLToPath(resolved.url))
  return resolved
}
