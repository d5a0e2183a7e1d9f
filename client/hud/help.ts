import { dialogOf } from '../ui/dialog.js'
import { element, onPress } from '../ui/element.js'
import { onKey } from '../ui/keys.js'
import { keep, kept } from '../ui/settings.js'

/** The overlay, and a line for newcomers that stays until they have ridden. */
export function offerHelp(): { hasRidden: () => void } {
  const [dialog, welcome] = [dialogOf('help'), element('welcome', HTMLElement)]
  for (const code of ['KeyH', 'Slash']) onKey(code, () => dialog.showModal())
  onPress(element('help-open', HTMLButtonElement), () => dialog.showModal())
  welcome.hidden = kept('helped') !== null
  return {
    hasRidden() {
      if (!welcome.hidden) keep('helped', 'true')
      welcome.hidden = true
    }
  }
}
