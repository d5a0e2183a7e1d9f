// vorld/react
export { useWorld, type Entry } from './use-world.js'
export { useAvatarProps, useAvatars, useEvent, useObjectProps, useObjects } from './hooks.js'
