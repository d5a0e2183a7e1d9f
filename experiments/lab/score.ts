export const SEED = Number(process.env.SEED ?? 1)
export const failures: string[] = []

/** Prints a finding, and records it if it does not hold. */
export function check(holds: boolean, text: string): void {
  console.log(`  ${holds ? 'ok   ' : 'SHORT'} ${text}`)
  if (!holds) failures.push(text)
}

export const note = (text: string): void => console.log(`        ${text}`)
