/** The scene files of worlds/, by their paths there. scripts/worlds-module.js writes the module. */
export const texts: Record<string, string>
