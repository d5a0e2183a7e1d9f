import { join } from 'node:path'
import { preview } from 'vite'
import { onTestFinished } from 'vitest'
import { ROOT } from './processes.js'

export interface StaticHost {
  url: string
  /** The end of the test does this too. */
  close(): Promise<void>
}

/** A file server that knows nothing of Vorld. It serves `folder` in a subfolder, and the page for any missing path. */
export async function startStaticHost(folder = join(ROOT, 'dist/client')): Promise<StaticHost> {
  const server = await preview({
    configFile: false,
    base: '/some/folder/',
    build: { outDir: folder },
    preview: { host: '127.0.0.1', port: 0 }
  })
  const close = (): Promise<void> => server.close()
  onTestFinished(close)
  return { url: server.resolvedUrls!.local[0], close }
}
