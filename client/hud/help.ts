import { dialogOf } from '../ui/dialog.js'
import { element, onPress } from '../ui/element.js'
import { onKey } from '../ui/keys.js'
import { readSetting, storeSetting } from '../ui/settings.js'

/** The help dialog, and a hint for newcomers. Returns a function that hides the hint once they have ridden. */
export function setUpHelp(): () => void {
  const [dialog, welcome] = [dialogOf('help'), element('welcome')]
  for (const code of ['KeyH', 'Slash']) onKey(code, () => dialog.showModal())
  onPress(element('help-open'), () => dialog.showModal())
  welcome.hidden = readSetting('helped') !== null
  return () => {
    if (!welcome.hidden) storeSetting('helped', 'true')
    welcome.hidden = true
  }
}
