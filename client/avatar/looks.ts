// How the page writes an outfit, and how it names and colours an avatar in text.
import { lastLooksOf, type Looks } from '../../kit/three/outfit.js'
import type { Sender } from '../../src/browser.js'

export { isAssetId, looksOf, personOf, type Looks } from '../../kit/three/outfit.js'

export function writeOutfit({ hue, board, hat, model }: Looks): string {
  return `hue=${hue}&board=${board}&hat=${hat}${model ? `&model=${model}` : ''}`
}

/** The colour that the avatar was last seen in, light enough to read on a dark panel. */
export function textColourOf(id: string, opacity = 1): string {
  return `hsl(${lastLooksOf(id).hue} 90% 76% / ${opacity})`
}

export function nameOf({ id, name }: Sender): string {
  return name.trim() || `Someone ${id.slice(-4)}`
}
