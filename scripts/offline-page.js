// Finishes the built page: subresource integrity, a message for when its script does not load, and the service worker.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { transformWithOxc } from 'vite'
import { ROOT } from './run.js'

const WORKER = join(ROOT, 'client/offline/worker/sw.ts')

/** It is inline, since it must run when no file does. */
const ON_FAILURE = `addEventListener('error', ({ target }) => {
  if (!(target instanceof HTMLScriptElement)) return
  document.getElementById('door-text').textContent = 'This page did not load.'
  document.getElementById('door-detail').textContent =
    'Its script is missing or was altered on its host, or the connection broke. Reload, and if that fails, tell whoever runs the site.'
  document.querySelector('#door progress').remove()
}, true)`

/** @param {string | Uint8Array} content */
const hashOf = content => `sha384-${createHash('sha384').update(content).digest('base64')}`

/**
 * @param {string} html
 * @param {Record<string, string>} hashes
 */
function withIntegrity(html, hashes) {
  // An import map is the only way to give hashes for chunks that load later.
  const scripts = Object.entries(hashes).flatMap(([path, hash]) => (path.endsWith('.js') ? [[`./${path}`, hash]] : []))
  const map = JSON.stringify({ integrity: Object.fromEntries(scripts) })
  return html
    .replace(/ crossorigin (?:src|href)="\.\/([^"]+)"/g, (found, path) => `${found} integrity="${hashes[path]}"`)
    .replace("script-src 'self'", `$& '${hashOf(map)}' '${hashOf(ON_FAILURE)}'`)
    .replace(
      '<script type="module"',
      `<script type="importmap">${map}</script>\n    <script>${ON_FAILURE}</script>\n    $&`
    )
}

/** @returns {import('vite').Plugin} */
export function offlinePage() {
  return {
    name: 'offline-page',
    generateBundle: {
      // Vite rewrites chunks until its own hooks are done.
      order: 'post',
      async handler(_, { 'index.html': page, ...others }) {
        const files = Object.values(others)
        const entry = files.find(file => file.type === 'chunk' && file.isEntry)?.fileName
        if (page.type !== 'asset' || !entry) throw new Error('the build has no page or no script')
        const hashes = Object.fromEntries(
          files.map(file => [file.fileName, hashOf(file.type === 'chunk' ? file.code : file.source)])
        )
        const html = withIntegrity(String(page.source), hashes)
        page.source = html
        const build = { entry, hashes: { ...hashes, 'index.html': hashOf(html) } }
        const { code } = await transformWithOxc(readFileSync(WORKER, 'utf8'), WORKER, { sourceType: 'script' })
        this.emitFile({ type: 'asset', fileName: 'sw.js', source: `const BUILD = ${JSON.stringify(build)}\n${code}` })
      }
    }
  }
}
