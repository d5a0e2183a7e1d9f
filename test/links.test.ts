// Every relative link in the documentation leads to a file, and to a heading in it.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from './processes.js'

const proseOf = (file: string): string => readFileSync(file, 'utf8').replace(/^```[^]*?^```/gm, '')

/** As GitHub makes them: in lower case, without punctuation, and numbered from the second of a name on. */
function anchorsOf(file: string): string[] {
  const slugs = [...proseOf(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-')
  )
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter(other => other === slug).length
    return earlier === 0 ? slug : `${slug}-${earlier}`
  })
}

function resolves(link: string, from: string): boolean {
  const [path, anchor] = link.split('#')
  const file = path === '' ? from : join(dirname(from), path)
  return existsSync(file) && (anchor === undefined || anchorsOf(file).includes(anchor))
}

test('all relative links and anchors resolve', () => {
  const docs = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' }).map(name => join('docs', name))
  const links = ['README.md', 'CHANGELOG.md', ...docs.filter(name => name.endsWith('.md'))].flatMap(page =>
    [...proseOf(join(ROOT, page)).matchAll(/(?:\]\(|(?:src|href)=")(?!\w+:)([^)"\s]+)/g)].map(([, link]) => ({
      page,
      link
    }))
  )
  expect(links.length).toBeGreaterThan(100)
  expect(links.filter(({ page, link }) => !resolves(link, join(ROOT, page)))).toEqual([])
})
