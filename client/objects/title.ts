import { shortened } from '../../kit/three/shortened.js'

const MAX_NAME_LENGTH = 32

/** A scene numbers what it leaves unnamed, as in `crate#12`, and names a part's pieces as in `lamp/bulb`. */
export function titleOf({ name }: { name: string }): string {
  const own = name.slice(name.lastIndexOf('/') + 1).replace(/#\d+$/, '')
  return shortened(own.trim(), MAX_NAME_LENGTH) || 'this'
}
