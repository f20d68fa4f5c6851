// What the Dockerfile promises: APPS, layers that outlive a change of source, and a trimmed system that still works.
import { appendFileSync, chmodSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { root, tempFolder } from '../support/files.ts';
import {
  buildImage,
  buildTimeoutMs,
  buildWith,
  type ContainerOptions,
  engine,
  engineCommand,
  runInContainer,
  type Target,
  withoutNamespaces,
} from './engine.ts';

const targets: Target[] = ['slim', 'full'];

/** A copy of all that the build reads. */
function copyContext() {
  const folder = tempFolder();
  const allowed = readFileSync(join(root, '.dockerignore'), 'utf8').match(/(?<=^!).+/gm) ?? [];
  for (const name of ['Dockerfile', '.dockerignore', ...allowed])
    cpSync(join(root, name), join(folder, name), { recursive: true });
  return folder;
}

const layersOf = async (image: string): Promise<string[]> =>
  JSON.parse(await engineCommand('image', 'inspect', '--format', '{{json .RootFS.Layers}}', image));

function projectWith(name: string, text: string) {
  const project = tempFolder();
  chmodSync(project, 0o755);
  writeFileSync(join(project, name), text);
  return project;
}

async function run(program: string, args: string[], options: ContainerOptions) {
  const { exitCode, stdout, stderr } = await runInContainer(args, { ...options, flags: ['--entrypoint', program] });
  expect(exitCode, `${stdout}\n${stderr}`).toBe(0);
  return stdout;
}

describe.skipIf(!engine)('the build', { timeout: buildTimeoutMs }, () => {
  let [original, changed] = ['', ''];
  beforeAll(async () => {
    for (const target of targets) await buildImage(target);
    [original, changed] = [copyContext(), copyContext()];
    appendFileSync(join(changed, 'index.ts'), `export const changed = ${Date.now()};\n`);
  }, buildTimeoutMs);

  test('APPS adds an app to the default target, and a change of source replaces only the last layer', {
    tags: ['wide'],
  }, async () => {
    const target = 'full';
    const [before, after] = [`deskhand-test:${target}-apps`, `deskhand-test:${target}-changed`];
    const flags = ['--target', target, '--build-arg', 'APPS=l3afpad, tree'];
    await buildWith(...flags, '--tag', before, original);
    await buildWith(...flags, '--tag', after, changed);
    onTestFinished(async () => {
      await engineCommand('rmi', after);
    });

    // apt logs the time, so a layer that was built again has another digest.
    const [plain, old, fresh] = await Promise.all([await buildImage(target), before, after].map(layersOf));
    expect(fresh?.slice(0, -1)).toEqual(old?.slice(0, -1));
    expect(fresh?.at(-1)).not.toBe(old?.at(-1));
    const shared = (old?.length ?? 0) - 2;
    expect(old?.slice(0, shared)).toEqual(plain?.slice(0, shared));

    const steps = [
      'open: [l3afpad, note.txt]',
      'type: Added',
      'key: ctrl+s',
      'expect: { file: ~/note.txt, contains: Added }',
      'run: [tree]',
    ];
    const project = projectWith('added.yaml', `steps:\n${steps.map((step) => `  - ${step}\n`).join('')}`);
    expect(await run('deskhand', ['test', 'added.yaml'], { image: after, project })).toContain('1 passed');
  });

  test('APPS adds Chromium to slim, and it starts as it is written where no namespace can be made, as under Docker', {
    tags: ['wide'],
  }, async () => {
    const quiet = '--disable-background-networking, --disable-component-update, --disable-sync, --no-first-run';
    // Debian's script, through a shell as a menu would start it; and the program itself, as other builds are started.
    const flow = (start: string) => `files: { ~/page.html: page.html }
steps:
  - open: [${start}, ${quiet}, ~/page.html]
  - click: { role: button, name: Greet, timeoutMs: 60000 }
  - expect: { text: Hello, timeoutMs: 60000 }
  - expect: { command: [printenv, ELECTRON_DISABLE_SANDBOX], contains: 1 }`;
    const project = projectWith('page.html', '<button onclick="this.textContent = `Hello`">Greet</button>');
    writeFileSync(join(project, 'a.yaml'), flow(`sh, -c, 'chromium "$@"', sh`));
    writeFileSync(join(project, 'b.yaml'), flow('/usr/lib/chromium/chromium'));
    const flags = ['--network=none', withoutNamespaces()];
    const { stdout } = await runInContainer(['test', '.'], { target: 'chromium', project, flags });
    expect(stdout).toContain('2 passed');
  });

  test('every major script has a font', async () => {
    const languages = [
      'th',
      'hi',
      'ta',
      'bn',
      'gu',
      'pa',
      'kn',
      'ml',
      'or',
      'te',
      'si',
      'km',
      'my',
      'am',
      'ar',
      'he',
      'ja',
    ];
    const lacking = 'for each; do [ -n "$(fc-list ":lang=$each")" ] || echo "$each"; done; fc-match sans-serif family';
    expect(await run('sh', ['-c', lacking, 'sh', ...languages], {})).toBe('DejaVu Sans');
  });

  test('APPS refuses what is not a package name', async () => {
    await expect(buildWith('--target=slim', '--build-arg', 'APPS=tree $(id)', original)).rejects.toThrow(
      '"$(id)" is not a Debian package name',
    );
    const names = ['--allow-unauthenticated', 'xterm-', 'gimp;id', '*', './a.deb'];
    const tryEach = 'for name; do sh /usr/local/share/deskhand/install-packages "$name" 2>&1 && exit 1; done; true';
    const said = await run('sh', ['-c', tryEach, 'sh', ...names], {});
    expect(said.match(/(?<=^").*(?=" is not a Debian package name)/gm)).toEqual(names);
  });

  test.each(targets)("in %s, dpkg is consistent, apt's lists are gone, and copyright files stay", async (target) => {
    const unlicensed = `dpkg-query -Wf '\${Version} \${Package}\\n' | while read -r version name; do
      [ "$version" = 0 ] || [ -e "/usr/share/doc/$name/copyright" ] || echo "$name"; done`;
    expect(
      await run('sh', ['-ec', `dpkg --audit; find /var/lib/apt/lists -type f; apt-get check -qq; ${unlicensed}`], {
        target,
      }),
    ).toBe('');
  });

  test('slim runs the examples that it can with no key, and lists the others with the reason', {
    tags: ['wide'],
  }, async () => {
    const said = await run('deskhand', ['test', '/opt/deskhand/examples'], {});
    expect(said).toMatch(/^skipped .*stock\.yaml.*\n +It needs the package tk\.$/m);
    expect(said).toMatch(/^skipped .*writer-table\.yaml.*\n +It needs a model's key/m);
    expect(said).toMatch(/^4 passed, 29 skipped in /m);
  });

  test('a script imports the library, and finds OCR and Pillow but no LLVM in slim', async () => {
    const script = `
      import { expect, launch } from 'deskhand';
      await using desktop = await launch();
      await desktop.open(['xterm', '-hold', '-e', 'echo', 'Quarterly report']);
      await expect(desktop.getByText('Quarterly report')).toBeVisible({ timeout: 60_000 });
      await desktop.writeFile('~/screen.png', await desktop.screenshot());
      const size = await desktop.exec(['python3', '-c', 'from PIL import Image; print(Image.open("screen.png").size)']);
      const llvm = await desktop.exec(['find', '/usr/lib', '-name', 'libLLVM*']);
      console.log(size.output + llvm.stdout);`;
    const project = projectWith('script.mts', script);
    expect((await run('node', ['script.mts'], { project })).trim()).toBe('(1280, 800)');
  });
});
