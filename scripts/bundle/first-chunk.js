// All that an entry needs at once goes into one chunk. Split by what loads later, it would be a dozen, and compress worse.

/**
 * @param {string} entry its source
 * @returns {import('rolldown').Plugin}
 */
export function oneFirstChunk(entry) {
  const needed = new Set([entry])
  const groups = [{ name: 'core', tags: ['$initial'], test: (/** @type {string} */ id) => needed.has(id) }]
  return {
    name: 'one-first-chunk',
    buildEnd() {
      for (const id of needed) for (const next of this.getModuleInfo(id)?.importedIds ?? []) needed.add(next)
    },
    outputOptions: options => ({ ...options, codeSplitting: { groups } })
  }
}
