/** For fast-check: a fixed seed, and `usual` cases unless `VORLD_FUZZ_RUNS` asks for more. */
export function runs(usual: number): { seed: number; numRuns: number } {
  return { seed: 1, numRuns: Math.max(usual, Number(process.env.VORLD_FUZZ_RUNS) || 0) }
}
