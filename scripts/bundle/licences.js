// Writes the licences of the packages that went into a bundle beside it.
import { readdirSync, readFileSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import { ROOT } from '../run.js'

const PACKAGE = /^.*node_modules[/\\](@[^/\\]+[/\\])?[^/\\]+/
const NOTICE = /^(licen[cs]e|copying|notice)/i
/** libp2p's packages offer this licence, but come without its text. */
const APACHE = join(ROOT, 'node_modules/long/LICENSE')

/** @param {string} folder */
function noticeOf(folder) {
  const { name, version, license, repository } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  const files = readdirSync(folder).flatMap(file => (NOTICE.test(file) ? join(folder, file) : []))
  if (files.length === 0 && !license?.includes('Apache-2.0')) throw new Error(`${name} comes without its licence`)
  return {
    title: `${name} ${version} (${license}) ${repository?.url ?? repository ?? ''}`.trim(),
    text: (files.length > 0 ? files : [APACHE]).map(file => readFileSync(file, 'utf8').trim()).join('\n\n')
  }
}

/** @param {string[]} files */
function licencesOf(files) {
  const folders = new Set(files.filter(isAbsolute).flatMap(file => PACKAGE.exec(file)?.[0] ?? []))
  /** @type {Map<string, Set<string>>} */
  const titles = new Map()
  for (const { title, text } of [...folders].sort().map(noticeOf))
    titles.set(text, (titles.get(text) ?? new Set()).add(title))
  const sections = [...titles].map(([text, sharing]) => `${[...sharing].join('\n')}\n\n${text}\n`)
  const introduction = 'This folder holds code of the following packages, each under the licence that follows it.\n'
  return [introduction, ...sections].join(`\n${'='.repeat(80)}\n`)
}

/** @returns {import('rolldown').Plugin} */
export function licences() {
  return {
    name: 'licences',
    generateBundle: {
      // After the page has listed its files, so that no visitor fetches this one.
      order: 'post',
      handler(_, bundle) {
        const files = Object.values(bundle).flatMap(file =>
          file.type === 'chunk' ? file.moduleIds : file.originalFileNames
        )
        this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-LICENSES.txt', source: licencesOf(files) })
      }
    }
  }
}
