import { defineConfig } from 'vite'
import { offlinePage } from './scripts/offline-page.js'
import { precompress } from './scripts/precompress.js'
import { worldsModule } from './scripts/worlds-module.js'

export default defineConfig({
  root: 'client',
  // Relative, so that the files work from any folder of any static host.
  base: './',
  logLevel: 'warn',
  plugins: [worldsModule(), offlinePage(), precompress()],
  // The importer's libraries name these for their use in Node, and never load them in a browser.
  resolve: { alias: [{ find: /^node:(fs|path)$/, replacement: '/no-module.ts' }] },
  worker: { format: 'es' },
  // The largest chunk is Rapier with its WebAssembly, which loads only when a dynamic body is near.
  build: { outDir: '../dist/client', emptyOutDir: true, chunkSizeWarningLimit: 5000 }
})
