// The package as its users get it. All is built in a copy of the working tree, so the checkout's dist/ is left alone.
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { answers, python } from '../agent/programs.ts';
import { startModelServer } from '../providers/index.ts';
import { readIfThere, root, tempFolder } from '../support/files.ts';

const source = tempFolder();
/** With a space and a leading dot, as under ~/.nvm or "Application Support". */
const projects = { tarball: join(tempFolder(), '.my project'), git: join(tempFolder(), 'project') };
let packed: string[];

const npm = (cwd: string, ...args: string[]) =>
  execa('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd });

const installedIn = (project: string) => join(project, 'node_modules/deskhand');
const filesIn = (folder: string) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();

async function commitWorkingTree() {
  const skipped = ['.git', '.tools', 'node_modules', 'dist', 'deskhand-runs', 'files'];
  cpSync(root, source, { recursive: true, filter: (path) => !skipped.includes(relative(root, path)) });
  const git = execa({ cwd: source, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
  await git`git init --quiet`;
  await git`git add --all`;
  await git`git -c user.name=test -c user.email=test@localhost commit --quiet --message test`;
}

async function install(project: string, what: string) {
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  await npm(project, 'install', what);
}

async function pack() {
  symlinkSync(join(root, 'node_modules'), join(source, 'node_modules'));
  mkdirSync(join(source, 'dist'));
  writeFileSync(join(source, 'dist/stale.js'), '');
  const [{ filename, files }] = JSON.parse((await npm(source, 'pack', '--json')).stdout);
  packed = files.map(({ path }: { path: string }) => path);
  return join(source, filename);
}

beforeAll(async () => {
  await commitWorkingTree();
  await install(projects.tarball, await pack());
}, 600_000);

test('the tarball holds only what users need', () => {
  const needed =
    /^(dist\/licenses\.txt|dist\/(index|x11|(agent|base|chunks|cli|desktop|flow|library|protocol|runs|server|trace)\/.*)\.(js|d\.ts)|(docs|examples)\/.*|image\/(README\.md|(home|packages|page)\/.*|python\/\w+\.py|environment\.json)|console\/.*|flow\/flow\.schema\.json|package\.json|(README|CHANGELOG|CONTRIBUTING)\.md|LICENSE)$/;
  expect(packed.filter((path) => !needed.test(path))).toEqual([]);
  expect(filesIn(`${installedIn(projects.tarball)}/image/home`)).toEqual(filesIn(join(source, 'image/home')));
  expect(packed).toContain('image/page/helper.js');
});

test('an install from Git gives the same', { tags: ['wide'], timeout: 600_000 }, async () => {
  await install(projects.git, `git+${pathToFileURL(source).href}`);
  expect(filesIn(installedIn(projects.git))).toEqual(filesIn(installedIn(projects.tarball)));
  expect((await execa(join(projects.git, 'node_modules/.bin/deskhand'), ['--version'])).stdout).toMatch(/^\d/);
});

test("a checkout's own npm ci compiles nothing", async () => {
  const checkout = tempFolder();
  cpSync(join(source, 'scripts/build.ts'), join(checkout, 'scripts/build.ts'));
  const { scripts } = JSON.parse(readIfThere(join(source, 'package.json')) ?? '');
  writeFileSync(join(checkout, 'package.json'), JSON.stringify({ type: 'module', scripts }));
  writeFileSync(join(checkout, 'package-lock.json'), '{ "lockfileVersion": 3, "packages": { "": {} } }');
  expect((await npm(checkout, 'ci')).stdout).toContain('scripts/build.ts');
  expect(existsSync(join(checkout, 'dist'))).toBe(false);
});

describe('installed', () => {
  const cwd = projects.tarball;

  test('a run drives a real app through Python, and serves the console meanwhile', async () => {
    const served: Record<string, number> = {};
    let progress = '';
    await using model = await startModelServer('openai', async ({ turn }) => {
      if (turn > 1) return { text: 'Saved.' };
      const link = await vi.waitUntil(() => /Watch: (\S+)\n/.exec(progress)?.[1], 30_000);
      for (const path of ['/', '/console/main.js', '/novnc/core/rfb.js'])
        served[path] = (await fetch(new URL(path, link))).status;
      return python(`pyautogui.write("ls -d .config/openbox/rc.xml >typed.txt\\n")`, 'print(6 * 7)');
    });
    const checks = 'steps:\n  - expect: { file: ~/typed.txt, contains: rc.xml }\n';
    writeFileSync(join(cwd, 'checks.yaml'), checks);

    const flags = '--open xterm --port 0 --route code --unsandboxed --home home --expect checks.yaml --out out --json';
    const running = execa(join(cwd, 'node_modules/.bin/deskhand'), ['run', 'Write', ...flags.split(' ')], {
      cwd,
      env: { PATH: process.env.PATH, ...model.env },
      extendEnv: false,
      stdin: 'ignore',
    });
    running.stderr.on('data', (chunk) => {
      progress += chunk;
    });

    expect(JSON.parse((await running).stdout)).toMatchObject({ status: 'done', verified: true, answer: 'Saved.' });
    expect(model.violations).toEqual([]);
    expect(answers(model.requests.flatMap(({ seen }) => seen ?? []))).toEqual([expect.stringContaining('42')]);
    expect(readIfThere(join(cwd, 'home/typed.txt'))).toBe('.config/openbox/rc.xml\n');
    expect(Object.values(served)).toEqual([200, 200, 200]);
    expect(readIfThere(join(cwd, 'out/report.html'))).toContain('Saved.');
  });

  test('the library has strict types, and runs', async () => {
    cpSync(join(import.meta.dirname, 'consumer.ts.txt'), join(cwd, 'consumer.ts'));
    const mistake = "import { connect } from 'deskhand';\nawait (await connect()).act({ type: 'clack' });\n";
    writeFileSync(join(cwd, 'mistake.ts'), mistake);
    const compilerOptions = { strict: true, skipLibCheck: false, module: 'nodenext', target: 'es2023', types: [] };
    writeFileSync(join(cwd, 'tsconfig.json'), JSON.stringify({ compilerOptions, include: ['*.ts'] }));

    const { stdout } = await execa(join(root, 'node_modules/.bin/tsc'), ['--noEmit'], { cwd, reject: false });
    expect(stdout.split('\n').filter((line) => /^\S/.test(line))).toEqual([
      expect.stringMatching(/^mistake\.ts\(2,.*"clack"/),
    ]);
    expect((await execa(process.execPath, ['consumer.ts'], { cwd })).stdout).toBe('42 usage');
  });
});
