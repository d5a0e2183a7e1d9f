/** Whether the key is meant for the focused field. A slider or a list takes arrows, but not letters. */
export function isTyping({ target, code }: KeyboardEvent): boolean {
  const isOfAnyField = code.startsWith('Arrow') || code === 'Space'
  const fields = isOfAnyField ? 'input, select' : 'input:not([type=checkbox], [type=range], [type=color])'
  return target instanceof Element && target.matches(fields)
}

/** Calls `action` at each press of the key, unless the visitor is typing. */
export function onKey(code: string, action: () => void): void {
  addEventListener('keydown', event => {
    if (event.code !== code || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return
    if (!isTyping(event)) action()
  })
}
