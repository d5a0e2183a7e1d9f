import { defineConfig } from 'vite'

export default defineConfig({
  root: 'client',
  // Relative, so that the files work from any folder of any static host.
  base: './',
  logLevel: 'warn',
  build: { outDir: '../dist/client', emptyOutDir: true, chunkSizeWarningLimit: 1500 }
})
