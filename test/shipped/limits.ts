/** What a page may fetch, gzipped, before `enterWorld` resolves. */
export const MAX_FIRST_LOAD_BYTES = 380_000
