import { element } from './element.js'

/** A modal dialog of index.html, which a button of the class `close` or a press beside it closes. */
export function dialogOf(id: string): HTMLDialogElement {
  const dialog = element(id, HTMLDialogElement)
  // Otherwise keys pressed here would also steer the avatar.
  dialog.addEventListener('keydown', event => dialog.open && event.stopPropagation())
  dialog.addEventListener('click', ({ target, offsetX, offsetY }) => {
    const isBeside = offsetX < 0 || offsetY < 0 || offsetX > dialog.offsetWidth || offsetY > dialog.offsetHeight
    if (!(target === dialog ? isBeside : target instanceof Element && target.matches('.close'))) return
    dialog.close()
    // The browser would leave the focus on a hidden button until the next frame.
    dialog.querySelector<HTMLElement>(':focus')?.blur()
  })
  return dialog
}
