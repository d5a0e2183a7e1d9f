// The Build panel: what is selected, and the buttons that make, change and save it.
import type { Files, ObjectOptions, Peer, Vector3, WorldObject } from '../../src/browser.js'
import { rotationAlong } from '../board.js'
import { onKey } from '../controls.js'
import { isAssetId } from '../looks.js'
import { titleOf } from '../objects/hand.js'
import type { Surroundings } from '../objects/pointing.js'
import { lineageOf, mayEdit, placeAhead } from '../objects/uses.js'
import { element, isTyping, makeButton, onPress, setText } from '../panels/element.js'
import { attempt, note } from '../panels/log.js'
import { isOpen, showSheet } from '../panels/sheets.js'
import type { Stage } from '../scene/stage.js'
import { Edits } from './edits.js'
import { showFields } from './fields.js'
import type { Gizmo, Mode } from './gizmo.js'
import { readChosen, readDropped, spawnFiles } from './importing.js'

const PIECES: Array<ObjectOptions & { name: string; size: Vector3 }> = [
  { name: 'box', size: [1, 1, 1], body: 'fixed', props: { color: '#e9c46a' } },
  { name: 'wall', size: [4, 3, 0.25], body: 'fixed', props: { color: '#f0dfc0' } },
  { name: 'sphere', shape: 'sphere', size: [1, 1, 1], body: 'fixed', props: { color: '#e58f65' } },
  { name: 'cylinder', shape: 'cylinder', size: [1, 2, 1], body: 'fixed', props: { color: '#7fb7be' } },
  { name: 'cone', shape: 'cone', size: [1.5, 2, 1.5], body: 'fixed', props: { color: '#b79ad6' } },
  { name: 'sign', size: [3, 1.5, 0.1], props: { color: '#fff8e8', text: 'Hello' } },
  {
    name: 'bench',
    size: [1.8, 0.45, 0.6],
    props: { color: '#a9825f', seated: true },
    behaviours: [{ type: 'seat', capacity: 2, offset: [0, -0.3, 0] }]
  }
]
const MODES: Array<[Mode, caption: string, code: string]> = [
  ['translate', 'Move', 'KeyG'],
  ['rotate', 'Turn', 'KeyR'],
  ['scale', 'Scale', 'KeyT']
]

export interface Building {
  /** While the panel is open, a click selects rather than uses. */
  select(object: WorldObject | undefined): void
  /** Call it before each frame is drawn. Returns the selected object. */
  follow(): WorldObject | undefined
  showSelected(): void
}

interface Parts {
  peer: Peer
  around: Surroundings
  surface: HTMLElement
  stage: Stage | undefined
  wear: (model: string) => void
}

export function offerBuilding({ peer, around, surface, stage, wear }: Parts): Building {
  let selected: WorldObject | undefined
  let mode: Mode = 'translate'
  let gizmo: Gizmo | undefined
  const edits = new Edits(peer, object => (selected = object))
  const snap = element('snap', HTMLInputElement)
  const current = (): WorldObject | undefined => (isOpen('build') ? selected && peer.object(selected.id) : undefined)
  const placeFor = (metres: number): Vector3 => placeAhead(peer, around.board, 3.5 + metres / 2).toArray()

  const made = (objects: WorldObject[]): void => {
    edits.noteMade(objects)
    ;[selected] = objects
  }
  const place = async (options: (typeof PIECES)[number]): Promise<void> => {
    const [x, y, z] = placeFor(options.size[2])
    const squared = (Math.PI / 2) * Math.round(around.board.heading / (Math.PI / 2))
    const position: Vector3 = [Math.round(2 * x) / 2, y + options.size[1] / 2, Math.round(2 * z) / 2]
    made([await peer.spawn({ ...options, position, rotation: rotationAlong(squared) })])
  }
  const bring = (reading: Promise<Files>): void =>
    attempt('Not imported', async () => {
      made(await spawnFiles(peer, await reading, placeFor))
      showSheet('build')
    })
  const withSelected = (failure: string, act: (object: WorldObject) => unknown) => (): void => {
    const object = current()
    if (object) attempt(failure, () => act(object))
  }

  const undo = (): void => attempt('Not undone', () => edits.history.undo())
  const redo = (): void => attempt('Not redone', () => edits.history.redo())
  const remove = withSelected('Not deleted', object => edits.remove(object))
  const file = element('import-file', HTMLInputElement)
  const buttons: Record<string, () => void> = {
    undo,
    redo,
    delete: remove,
    import: () => file.click(),
    take: withSelected('Not taken', object =>
      object.take().then(() => note(`You put ${titleOf(object)} among your things.`))
    ),
    wear: withSelected('Not worn', ({ props }) => isAssetId(props.model) && wear(props.model)),
    'save-glb': withSelected('Not saved', async object => (await import('./exporting.js')).saveGlb(peer, object)),
    'save-fragment': withSelected('Not saved', async object =>
      (await import('./exporting.js')).saveFragment(peer, object)
    )
  }
  for (const [id, action] of Object.entries(buttons)) onPress(element(id, HTMLButtonElement), action)
  for (const options of PIECES)
    element('pieces', HTMLElement).append(makeButton(options.name, () => attempt('Not placed', () => place(options))))
  const modeButtons = MODES.map(([chosen, caption, code]) => {
    onKey(code, () => (mode = chosen))
    return makeButton(caption, () => (mode = chosen), { title: `Key ${code.at(-1)}` })
  })
  element('modes', HTMLElement).prepend(...modeButtons)
  const fill = showFields(changesOf => withSelected('Not changed', object => edits.change(object, changesOf(object)))())

  for (const code of ['Delete', 'Backspace']) onKey(code, remove)
  addEventListener('keydown', event => {
    const letter =
      isOpen('build') && (event.ctrlKey || event.metaKey) && !isTyping(event) ? event.key.toLowerCase() : ''
    if (letter !== 'z' && letter !== 'y') return
    event.preventDefault()
    if (letter === 'y' || event.shiftKey) redo()
    else undo()
  })
  file.addEventListener('change', () => bring(readChosen(file)))
  addEventListener('dragover', event => event.preventDefault())
  addEventListener('drop', event => {
    event.preventDefault()
    if (event.dataTransfer?.files.length) bring(readDropped(event.dataTransfer))
  })
  const loadGizmo = async (): Promise<void> => {
    gizmo = stage && (await import('./gizmo.js')).createGizmo(stage, surface, edits)
  }
  element('build', HTMLElement).addEventListener('open', () => attempt('No gizmo', loadGizmo), { once: true })

  return {
    select(object) {
      selected = object && lineageOf(peer, object).at(-1)
    },
    follow() {
      const object = current()
      gizmo?.follow(object && mayEdit(peer, object) ? object : undefined, mode, snap.checked)
      return object
    },
    showSelected() {
      if (!isOpen('build')) return
      const object = current()
      const isEditable = object !== undefined && mayEdit(peer, object)
      element('selected', HTMLElement).hidden = !object
      element('editing', HTMLElement).hidden = !isEditable
      element('wear', HTMLElement).hidden = !isAssetId(object?.props.model)
      const title = object && `${titleOf(object)}${isEditable ? '' : ': it is not yours, but you can save a copy'}`
      setText(element('selection', HTMLElement), title ?? 'Click a thing to select it, or drop a model on the page.')
      for (const [index, button] of modeButtons.entries()) button.ariaPressed = String(MODES[index][0] === mode)
      if (isEditable) fill(object)
    }
  }
}
