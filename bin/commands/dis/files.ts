import { BadRecording } from '../../../src/gateways/dis/captures/datagram.js'
import { recordingOf, type Recording } from '../../../src/gateways/dis/captures/recording.js'
import { MAX_RECORDING_BYTES } from '../../../src/gateways/dis/limits.js'
import { diskFolder } from '../../../src/platform/node/disk-folder.js'
import { warn } from '../../terminal/printable.js'
import { rethrowAbout, UsageError } from '../../terminal/usage-error.js'

/** Damage that `use` meets is reported with the file's name. */
export async function withRecording(file: string, use: (recording: Recording) => Promise<void>): Promise<void> {
  const bytes = await diskFolder.read(file, MAX_RECORDING_BYTES).catch(rethrowAbout(file))
  if (!bytes) throw new UsageError(`${file} has over ${MAX_RECORDING_BYTES >> 30} GiB; split it, as with editcap`)
  try {
    await use(recordingOf(bytes, text => warn(`${file}: ${text}`)))
  } catch (error) {
    throw error instanceof BadRecording ? new Error(`${file}: ${error.message}`) : error
  }
}
