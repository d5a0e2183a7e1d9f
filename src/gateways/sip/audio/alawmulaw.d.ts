// The package's ES module does not load in Node, and its CommonJS one has no types of its own.
declare module 'alawmulaw/dist/alawmulaw.js' {
  import type { alaw, mulaw } from 'alawmulaw'
  const laws: { alaw: typeof alaw; mulaw: typeof mulaw }
  export default laws
}
