import { element, setText } from './element.js'

/** A read-only field with a button that copies it. Returns a function that fills the field. */
export function copyable(fieldId: string, buttonId: string): (text: string) => void {
  const [field, button] = [element(fieldId, HTMLInputElement), element(buttonId)]
  const copy = async (): Promise<void> => {
    field.select()
    try {
      await navigator.clipboard.writeText(field.value)
      setText(button, 'Copied')
    } catch {
      // On plain HTTP from another machine there is no clipboard.
      setText(button, 'Copy it by hand')
    }
  }
  button.addEventListener('click', () => void copy())
  return text => {
    field.value = text
    setText(button, 'Copy')
  }
}
