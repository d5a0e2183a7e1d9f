/** An element of index.html, checked to be of the kind that the code expects. */
export function element<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
  const found = document.getElementById(id)
  if (found instanceof kind) return found
  throw new Error(`the page lacks #${id}`)
}

/** Writes only on a change: each write costs a layout, and a screen reader would repeat it. */
export function setText(node: Node, text: string): void {
  if (node.textContent !== text) node.textContent = text
}

/** After a real click the button gives up the focus, or the space bar would press it again rather than hop. */
export function onPress(button: HTMLButtonElement, action: () => void): void {
  button.addEventListener('click', ({ detail }) => {
    action()
    if (detail > 0) button.blur()
  })
}
