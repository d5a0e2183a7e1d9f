// The check of the option `props`, and of `setProps`.
import { VorldError } from '../../api/errors.js'
import { mergedProps, type Props } from '../../model/avatar-props.js'
import { translated } from '../driver/calls.js'

export function checkedProps(hasAvatar: boolean | undefined, props: Props, changes: unknown): Props {
  if (hasAvatar === false) throw new VorldError('bad-option', 'A peer without an avatar can have no properties.')
  try {
    return mergedProps(props, changes)
  } catch (error) {
    throw translated(error)
  }
}
