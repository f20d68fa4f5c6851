// Bundles the package's JavaScript. Node.js spends longer on finding and linking a small module than on running it.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin } from 'rolldown';

const root = join(import.meta.dirname, '..');

/** Every file that is handed to `node` or imported by a user. Each keeps its path, and shared code goes to chunks/. */
const entries = [
  'index',
  'cli/main',
  'cli/health',
  'desktop/programs/playwright-main',
  'desktop/system/keeper-main',
  'desktop/system/root-main',
  'flow/expression/worker-main',
];

/** What most commands load. The other dependencies are rarely used, have native code, or share classes with each other. */
const bundled = 'commander csv-parse csv-stringify dbus-native diff execa express iconv-lite pixelmatch x11 yaml zod';

/** Small modules that come before the keeper and Xvfb can start. They share one file. */
const first =
  /[\\/](base[\\/](disk|errors|files|installed|lock|package|poll|text)|system[\\/](channel|leftovers|proc|processes|programs|region|restarter|users))\.ts$/;

const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as { dependencies: object };
const installed = Object.keys(dependencies).filter((name) => !bundled.split(' ').includes(name));

const posix = (path: string): string => path.replaceAll('\\', '/');

function staysOutside(specifier: string, importer = ''): boolean {
  // A bundled package brings its own dependencies along, as they may be other versions than ours.
  return (
    !posix(importer).includes('/node_modules/') && installed.some((name) => `${specifier}/`.startsWith(`${name}/`))
  );
}

/** An import of a built-in module evaluates all its lazy exports: `node:fs` loads streams, and `node:process` opens stdin. */
const lazyBuiltins: Plugin = {
  name: 'lazy-builtins',
  renderChunk: (code) =>
    code.replace(/^(?:(?:#!|import ).*\n)+/, (imports) =>
      imports.replaceAll(
        /^import (?:\* as )?([\w$]+|\{.*\}) from ("node:.+");$/gm,
        (_line, names: string, module: string) =>
          `const ${names.replaceAll(' as ', ': ')} = globalThis.process.getBuiltinModule(${module});`,
      ),
    ),
};

/** Express brings most of a megabyte of tables, which V8 skips far quicker as strings than as code. */
const tablesAsText: Plugin = {
  name: 'tables-as-text',
  load: {
    filter: { id: /node_modules.*\.json$/ },
    handler(path) {
      const text = JSON.stringify(JSON.parse(readFileSync(path, 'utf8')));
      return { code: `module.exports = JSON.parse(${JSON.stringify(text)});`, moduleType: 'js' };
    },
  },
};

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [`${name} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n');
}

/** Empties `dist` first, as the output of a source file that has since gone must not be packed. */
export async function bundle(dist = join(root, 'dist')): Promise<void> {
  const { output } = await build({
    cwd: root,
    platform: 'node',
    input: Object.fromEntries(entries.map((entry) => [entry, `./${entry}.ts`])),
    external: staysOutside,
    // The output names each module's path, and must be the same where node_modules is a link.
    resolve: { symlinks: false },
    plugins: [lazyBuiltins, tablesAsText],
    // base/package.ts counts on being two folders below the package's root.
    output: {
      dir: dist,
      cleanDir: true,
      chunkFileNames: 'chunks/[name]-[hash].js',
      comments: false,
      codeSplitting: { groups: [{ name: 'first', test: first }] },
    },
  });
  const folders = output
    .flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []))
    .flatMap((id) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(posix(id))?.[0] ?? []);
  const notices = new Set([...new Set(folders)].map(noticeOf).sort());
  writeFileSync(join(dist, 'licenses.txt'), `${[...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}

if (import.meta.main) await bundle();
