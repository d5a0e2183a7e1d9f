/** Each built-in scene, compiled, as JSON. scripts/worlds-module.js writes the module. */
export const loaders: Record<string, () => Promise<{ default: string }>>
