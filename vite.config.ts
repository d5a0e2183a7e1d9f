import { defineConfig } from 'vite'
import { licences } from './scripts/bundle/licences.js'
import { trimForBrowsers } from './scripts/bundle/trim.js'
import { offlinePage } from './scripts/offline-page.js'
import { precompress } from './scripts/precompress.js'
import { worldsModule } from './scripts/worlds-module.js'

export default defineConfig({
  root: 'client',
  // Relative, so that the files work from any folder of any static host.
  base: './',
  logLevel: 'warn',
  plugins: [trimForBrowsers(), worldsModule(), offlinePage(), licences(), precompress()],
  worker: { format: 'es', plugins: () => [trimForBrowsers()] },
  // The largest chunk is Rapier with its WebAssembly, which loads only when a dynamic body is near.
  build: { outDir: '../dist/client', emptyOutDir: true, chunkSizeWarningLimit: 5000 }
})
