// `vorld create`: a copy of the starter game, with a tarball of this very package for it to install.
import { execFile } from 'node:child_process'
import { copyFile, cp, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { VorldError } from '../api/errors.js'
import { packageFolder } from '../platform/node/page.js'

const TOOLS = ['@types/node', '@types/three', 'typescript', 'vite', 'vitest']
const SITE = 'vorld site dist --no-page --world world.yaml --behaviours src/behaviours.ts --data .vorld/site'

interface Manifest {
  version: string
  files: string[]
  devDependencies: Record<string, string>
}

export async function createGame(path: string): Promise<void> {
  const [folder, root] = [resolve(path), packageFolder()]
  await checkVacant(folder)
  const manifest = JSON.parse(await readFile(join(root, 'package.json'), 'utf8')) as Manifest
  const tarball = `vorld-${manifest.version}.tgz`
  const stage = await mkdtemp(join(tmpdir(), 'vorld-pack-'))
  try {
    await pack(root, manifest, stage)
    await mkdir(folder, { recursive: true })
    await copyFile(join(stage, tarball), join(folder, tarball))
  } finally {
    await rm(stage, { recursive: true, force: true })
  }
  await cp(join(root, 'starter'), folder, { recursive: true })
  // npm leaves a file of that name out of a package.
  await rename(join(folder, 'gitignore'), join(folder, '.gitignore'))
  await writeFile(join(folder, 'package.json'), `${JSON.stringify(manifestOf(folder, tarball, manifest), null, 2)}\n`)
}

async function checkVacant(folder: string): Promise<void> {
  const names = await readdir(folder).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code === 'ENOENT') return []
    throw new VorldError('bad-option', `${folder} cannot be used as a folder (${cause.code}).`, { cause })
  })
  const other = names.find(name => name !== '.git' && name !== '.DS_Store')
  if (other) throw new VorldError('bad-option', `${folder} holds ${other}; name a new or empty folder.`)
}

/** From a copy with no scripts, since npm would run `prepare`, and an installed package has no source to build. */
async function pack(root: string, manifest: Manifest, stage: string): Promise<void> {
  const tops = new Set(['LICENSE', 'README.md', ...manifest.files.map(pattern => pattern.split('/')[0])])
  for (const name of await readdir(root))
    if (tops.has(name)) await cp(join(root, name), join(stage, name), { recursive: true })
  await writeFile(join(stage, 'package.json'), JSON.stringify({ ...manifest, scripts: undefined }, null, 2))
  // On Windows npm is a batch file.
  await promisify(execFile)('npm pack --silent --no-update-notifier', { cwd: stage, shell: true })
}

/** With the versions of three.js and of the tools that this package is tested with. */
function manifestOf(folder: string, tarball: string, { devDependencies: tested }: Manifest): object {
  return {
    name:
      basename(folder)
        .toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.join('-')
        .replace(/^vorld$/, 'game') ?? 'game',
    private: true,
    type: 'module',
    scripts: { dev: 'vite', test: 'vitest run', build: `tsc && vite build && ${SITE}`, preview: 'vite preview' },
    dependencies: { three: tested.three, vorld: `file:${tarball}` },
    devDependencies: Object.fromEntries(TOOLS.map(name => [name, tested[name]]))
  }
}
