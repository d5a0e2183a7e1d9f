// The visitor's name and look, which last between visits and follow their identity.
import type { Peer } from '../../src/browser.js'
import { looksOf, textColourOf, writeOutfit, type Looks } from '../avatar/looks.js'
import { HATS } from '../scene/figure.js'
import { element, make, onPress } from '../ui/element.js'
import { attempt, noteRefusal } from '../ui/log.js'
import { followTrait, localTrait } from './traits.js'

const MOODS = ['Swift', 'Quiet', 'Sunny', 'Brave', 'Misty', 'Lucky', 'Merry', 'Nimble', 'Dusky', 'Keen']
const ANIMALS = ['Otter', 'Heron', 'Fox', 'Lynx', 'Wren', 'Hare', 'Moth', 'Newt', 'Ibis', 'Stoat']
/** The library accepts one new outfit a second. */
const DRESS_EVERY_MS = 1000

const chance = (count: number): number => Math.floor(Math.random() * count)

/** Those of the last visit, or new ones, so that nobody has to fill in a form before joining. */
export function visitor(): { name: string; outfit: string } {
  const name = `${MOODS[chance(MOODS.length)]} ${ANIMALS[chance(ANIMALS.length)]}`
  const outfit = writeOutfit({ hue: chance(360), board: chance(360), hat: chance(HATS.length), model: '' })
  return { name: localTrait('name', name), outfit: localTrait('outfit', outfit) }
}

export function showName(peer: Peer): void {
  const field = element('name', HTMLInputElement)
  field.value = peer.avatar.name
  const choose = followTrait(peer, 'name', {
    adopt(name) {
      // Not over what is being typed.
      const isUntouched = field.value === peer.avatar.name
      peer.rename(name)
      if (isUntouched) field.value = name
    },
    unsaved: error => noteRefusal('Your name is not saved with the world', error)
  })
  field.addEventListener('change', () => {
    const name = field.value.toWellFormed().trim()
    try {
      if (name !== '') {
        peer.rename(name)
        choose(name)
      }
    } catch (error) {
      noteRefusal('Not renamed', error)
    }
    field.value = peer.avatar.name
  })
  field.addEventListener('keydown', ({ key, isComposing }) => {
    if (key === 'Escape') field.value = peer.avatar.name
    if ((key === 'Enter' || key === 'Escape') && !isComposing) field.blur()
  })
}

/** Returns a function that puts on a model, by its asset's id. */
export function setUpWardrobe(
  peer: Peer,
  importModel: (field: HTMLInputElement) => Promise<string>
): (model: string) => void {
  const [hue, board] = ['hue', 'board'].map(id => element(id, HTMLInputElement))
  const hat = element('hat', HTMLSelectElement)
  const [file, undress] = [element('wear-file', HTMLInputElement), element('undress', HTMLButtonElement)]
  let looks = looksOf(peer.avatar)
  let isResting = false

  const dress = (): void => {
    const outfit = writeOutfit(looks)
    if (isResting || outfit === peer.avatar.outfit) return
    isResting = true
    setTimeout(() => ((isResting = false), dress()), DRESS_EVERY_MS)
    attempt('Your look is not changed yet', () => peer.dress(outfit))
    show()
  }
  const show = (): void => {
    // `textColourOf` gives the colour that `looksOf` last saw.
    looksOf(peer.avatar)
    element('swatch').style.background = textColourOf(peer.id)
    undress.hidden = looks.model === ''
  }
  const setFields = (): void => {
    ;[hue.valueAsNumber, board.valueAsNumber, hat.selectedIndex] = [looks.hue, looks.board, looks.hat % HATS.length]
  }
  const choose = followTrait(peer, 'outfit', {
    adopt(outfit) {
      looks = looksOf({ id: peer.id, outfit })
      setFields()
      dress()
    },
    unsaved: error => noteRefusal('Your look is not saved with the world', error)
  })
  const change = (changes: Partial<Looks>): void => {
    looks = { ...looks, ...changes }
    choose(writeOutfit(looks))
    dress()
  }

  hat.append(...HATS.map(name => make('option', {}, name)))
  setFields()
  for (const field of [hue, board, hat])
    field.addEventListener('input', () =>
      change({ hue: hue.valueAsNumber, board: board.valueAsNumber, hat: hat.selectedIndex })
    )
  onPress(element('wear-choose'), () => file.click())
  onPress(undress, () => change({ model: '' }))
  file.addEventListener('change', () => attempt('Not worn', async () => change({ model: await importModel(file) })))
  show()
  return model => change({ model })
}
