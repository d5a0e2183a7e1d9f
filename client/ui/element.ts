/** An element of index.html, checked to be of the kind that the code expects. */
export function element<Kind extends HTMLElement>(id: string, kind = HTMLElement as new () => Kind): Kind {
  const found = document.getElementById(id)
  if (found instanceof kind) return found
  throw new Error(`the page lacks #${id}`)
}

/** Writes only on a change: each write costs a layout, and a screen reader would repeat it. */
export function setText(node: Node, text: string): void {
  if (node.textContent !== text) node.textContent = text
}

/**
 * After a real click the button gives up the focus, or Space and Enter would press it again. It does so first, since a
 * dialog hands the focus back to what had it.
 */
export function onPress(button: HTMLElement, action: () => void): void {
  button.addEventListener('click', ({ detail }) => {
    if (detail > 0) button.blur()
    action()
  })
}

/** Strings among the children become text, never markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Array<Node | string>
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties)
  made.append(...children)
  return made
}

export function makeButton(
  caption: string,
  action: () => void,
  traits?: Partial<HTMLButtonElement>
): HTMLButtonElement {
  const button = make('button', { type: 'button', ...traits }, caption)
  onPress(button, action)
  return button
}

export function onSubmit(id: string, action: () => void): void {
  element(id, HTMLFormElement).addEventListener('submit', event => {
    event.preventDefault()
    action()
  })
}

/** Blurs the field being edited, so that its change fires now. Hiding it or a tap elsewhere would fire it too late. */
export function commitFieldIn(container: HTMLElement): void {
  const field = document.activeElement
  if (field instanceof HTMLInputElement && container.contains(field)) field.blur()
}

/** Keeps one row for each key, so that a list can change under the keyboard's focus. Returns the rows by key. */
export function fillList(list: HTMLElement, keys: string[], rowOf: (key: string) => HTMLElement): Map<string, Element> {
  const rows = new Map(Array.from(list.children, row => [row.getAttribute('data-key')!, row]))
  const wanted = new Map([...new Set(keys)].map(key => [key, rows.get(key) ?? list.appendChild(rowOf(key))]))
  for (const [key, row] of rows) if (!wanted.has(key)) row.remove()
  for (const [key, row] of wanted) if (!rows.has(key)) row.setAttribute('data-key', key)
  return wanted
}
