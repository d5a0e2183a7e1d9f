export const SEED = Number(process.env.SEED ?? 1)
export const failures = []

/** Prints a finding, and notes whether it holds. */
export function check(holds, text) {
  console.log(`  ${holds ? 'ok   ' : 'SHORT'} ${text}`)
  if (!holds) failures.push(text)
}

export const note = text => console.log(`        ${text}`)

// The first process of a namespace gets no signal that it does not ask for.
process.on('SIGINT', () => process.exit(130))
