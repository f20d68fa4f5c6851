// Where the package's own files are, whether it runs from its sources or from dist/.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const fromSources = import.meta.filename.endsWith('.ts');
const root = join(import.meta.dirname, fromSources ? '..' : '../..');

export function packagePath(path: string): string {
  return join(root, path);
}

/** The file to hand to `node` for a module, named without its extension. */
export function scriptPath(module: string): string {
  return packagePath(fromSources ? `${module}.ts` : `dist/${module}.js`);
}

export const { version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string };

export const inImage = process.env.DESKHAND_IMAGE === '1';

/** In which a client tells the desktop its version. */
export const versionHeader = 'deskhand-version';
