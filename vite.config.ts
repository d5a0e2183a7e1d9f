import { defineConfig } from 'vite'

export default defineConfig({
  root: 'client',
  // Relative, so that the files work from any folder of any static host.
  base: './',
  logLevel: 'warn',
  // The largest chunk is Rapier with its WebAssembly, which loads only when a dynamic body is near.
  build: { outDir: '../dist/client', emptyOutDir: true, chunkSizeWarningLimit: 5000 }
})
