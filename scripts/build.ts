// Compiles dist/. npm runs this as `prepare`, for `npm pack` and for an install from Git.
import { execSync } from 'node:child_process';
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');

/** What the declarations rely on, whatever the settings of the project that imports them. */
const references = ['types="node"', 'lib="esnext.disposable"', 'path="./x11.d.ts"'];

function run(command: string): void {
  // Stdout is for the name of the tarball.
  execSync(command, { cwd: root, stdio: ['ignore', process.stderr, process.stderr] });
}

function installCompiler(): void {
  // npm hands --global on to the install that should prepare its clone, and the two then overwrite each other.
  if (process.env.npm_config_global === 'true' && basename(root).startsWith('git-clone')) {
    console.error('npm cannot build a global install from Git. Run "npm pack GIT_URL", and install that file with -g.');
    process.exit(2);
  }
  run('npm ci --include=dev --ignore-scripts --global=false --dry-run=false --no-audit --no-fund');
}

async function build(): Promise<void> {
  if (!existsSync(join(root, 'node_modules/typescript'))) installCompiler();
  await (await import('./bundle.ts')).bundle(dist);
  run('node node_modules/typescript/bin/tsc --project tsconfig.build.json');
  copyFileSync(join(root, 'desktop/x/x11.d.ts'), join(dist, 'x11.d.ts'));
  const index = join(dist, 'index.d.ts');
  writeFileSync(index, references.map((each) => `/// <reference ${each} />\n`).join('') + readFileSync(index, 'utf8'));
}

// A checkout runs from its sources, so its own `npm ci` compiles nothing.
const { npm_command: npmCommand, npm_config_local_prefix: project = '' } = process.env;
if (npmCommand !== 'ci' || resolve(project) !== root) await build();
