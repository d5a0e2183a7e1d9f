// The door's form for a new world.
import type { EnterOptions, SceneSource } from '../../src/browser.js'
import { readChosen } from '../build/import.js'
import { networkFieldsIn } from '../invite/network-fields.js'
import { element } from '../ui/element.js'

/** Returns a function that reads the form. */
export function setUpFounding(): () => Promise<Pick<EnterOptions, 'world' | 'network'>> {
  const [choice, text] = [element('found-scene', HTMLSelectElement), element('found-text', HTMLTextAreaElement)]
  const [files, network] = [element('found-files', HTMLInputElement), networkFieldsIn('found-network')]
  const showSource = (): void => {
    for (const [source, field] of Object.entries({ text, files })) {
      field.required = choice.value === source
      field.hidden = !field.required
    }
  }
  const readScene = async (): Promise<SceneSource> => {
    if (choice.value !== 'files') return choice.value === 'text' ? text.value : choice.value
    const fileSets = await readChosen(files)
    return (fileSets.find(({ isScene }) => isScene) ?? fileSets[0]).files
  }
  choice.addEventListener('change', showSource)
  showSource()

  return async () => ({
    world: { scene: await readScene(), private: element('found-private', HTMLInputElement).checked },
    // Founding the same scene again reopens that world, whose relays an empty field must not remove.
    network: Object.fromEntries(Object.entries(network.read()).filter(([, urls]) => urls.length > 0))
  })
}
