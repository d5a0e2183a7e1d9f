import { defineConfig } from 'vite'
import { founder } from './founder.ts'

export default defineConfig({
  // Relative, so that the site works from any folder of any host.
  base: './',
  plugins: [founder()],
  // The founder's keys are no part of the page.
  server: {
    fs: { deny: ['.env', '.env.*', '*.{crt,pem}', '**/.git/**', '**/.vorld/**'] },
    watch: { ignored: ['**/.vorld/**'] }
  },
  // The largest chunk is the physics engine, which loads only when a dynamic body is near.
  build: { chunkSizeWarningLimit: 5000 }
})
