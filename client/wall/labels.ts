// Names and speech on a screen. They are plaques in the scene, since a page's own elements cannot go round a corner.
import { DEFAULT_COLOUR } from '../../kit/three/appearance.js'
import type { Lettered } from '../../kit/three/signs.js'
import { LABEL_HEIGHT, type Moment } from '../scene/stage.js'
import { metresApart } from './whereabouts.js'

export function labelsOf({ avatars, origin }: Pick<Moment, 'avatars' | 'origin'>): Lettered[] {
  return avatars
    .filter(({ name }) => name !== '')
    .map(({ id, name, position }) => ({
      // A plaque stands on top of a shape, so a long one grows away from the head.
      object: { id, shape: 'box', container: false },
      appearance: { text: name, colour: DEFAULT_COLOUR, opacity: 0 },
      shape: 'box',
      position,
      rotation: [0, 0, 0, 1],
      size: [0, 2 * (LABEL_HEIGHT - 0.2), 0],
      distance: metresApart(position, origin)
    }))
}
