// The caller's side of `connect()` and `--url`, with an empty PATH and a spy on what it loads, starts and reads.
// It runs from the sources, as the spy cannot see a package that is bundled.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startModelServer } from '../providers/index.ts';
import { overStdio } from '../server/mcp-client.ts';
import { compileCache, deskhand, type Served, sourceScript, startServe, tokens } from '../support/cli.ts';
import { jsonLines, readIfThere, root, tempFolder } from '../support/files.ts';

const harmless = [
  // A table of key names, with no code.
  { package: 'x11/lib/keysyms.js', by: 'keys.ts' },
  // A run's lease does without these where they are missing.
  { file: '/proc/sys/kernel/random/boot_id' },
  { file: '/proc/self/ns/net' },
];

function spy() {
  const log = join(tempFolder(), 'spy.jsonl');
  const preload = pathToFileURL(join(import.meta.dirname, 'spy.ts')).href;
  return {
    env: { PATH: '', NODE_OPTIONS: `--import=${preload}`, SPY_LOG: log, DESKHAND_TOKEN: tokens.driver },
    /** All that would tie the program to Linux. */
    ties: () => {
      const entries = jsonLines(log);
      expect(entries).toContainEqual({ package: 'zod', by: 'actions.ts' });
      return entries
        .filter((entry) => !entry.package || /x11|dbus/.test(entry.package))
        .filter((entry) => !harmless.some((each) => isDeepStrictEqual(each, entry)));
    },
  };
}

function runScript(code: string, env: Record<string, string>) {
  const script = `import { connect, expect, launch } from '${pathToFileURL(join(root, 'index.ts')).href}';\n${code}`;
  return execa(process.execPath, ['--input-type=module', '--eval', script], {
    cwd: tempFolder(),
    env: { ...compileCache, ...env },
    extendEnv: false,
  });
}

let served: Served;
beforeAll(async () => {
  served = await startServe();
});
afterAll(() => served?.stop());

const saved = async (name: string) => (await served.driver.send('GET', `/v1/files/${name}`)).text();

test('the spy sees all three kinds of tie in a local desktop, which does not load Playwright', async () => {
  const { env, ties } = spy();
  await runScript('await (await launch()).close();', { ...env, PATH: process.env.PATH ?? '' });
  expect(ties()).toEqual(
    expect.arrayContaining([
      { package: 'x11', by: 'connection.ts' },
      { process: expect.anything() },
      { file: expect.any(String) },
    ]),
  );
  expect(jsonLines(env.SPY_LOG).filter((entry) => /playwright/.test(entry.package))).toEqual([]);
});

test('connect()', async () => {
  const { env, ties } = spy();
  const { stdout } = await runScript(
    `const desktop = await connect('${served.url}');
    await desktop.open(['galculator']);
    await desktop.getByRole('button', { name: '7' }).click();
    await expect(desktop.getByRole('textbox')).toHaveText('7');
    const png = await desktop.getByRole('button', { name: '8' }).screenshot();
    console.log(await desktop.getByRole('textbox').inputValue(), png.toString('latin1', 1, 4));
    await desktop.close();`,
    env,
  );
  expect(stdout).toBe('7 PNG');
  expect(ties()).toEqual([]);
});

test('run --url', async () => {
  const { env, ties } = spy();
  await using model = await startModelServer('anthropic', [
    { calls: [{ type: 'type', text: 'echo ran >run.txt\n' }] },
    { text: 'Done.' },
  ]);
  const args = ['run', 'Write', '--url', served.url, '--open', 'xterm', '--save-flow', 'write.yaml'];
  const run = await deskhand(args, { env: { ...env, ...model.env }, script: sourceScript });
  expect(run.exitCode, String(run.stderr)).toBe(0);
  await expect.poll(() => saved('run.txt')).toBe('ran\n');
  expect(ties()).toEqual([]);
});

test('test --url', async () => {
  const { env, ties } = spy();
  const cwd = tempFolder();
  writeFileSync(join(cwd, 'given.txt'), 'given');
  const flow = [
    'files: { ~/given.txt: ./given.txt }',
    'steps:',
    '  - run: [cp, given.txt, copy.txt]',
    '  - expect: { file: ~/copy.txt, contains: given }',
  ];
  writeFileSync(join(cwd, 'copy.yaml'), flow.join('\n'));
  const run = await deskhand(['test', 'copy.yaml', '--url', served.url, '--out', 'out'], {
    cwd,
    env,
    script: sourceScript,
  });
  expect(run.exitCode, `${run.stdout}${run.stderr}`).toBe(0);
  expect(await saved('copy.txt')).toBe('given');
  expect(readIfThere(join(cwd, 'out/junit.xml'))).toContain('<testcase ');
  expect(ties()).toEqual([]);
});

test('mcp --url', async () => {
  const { env, ties } = spy();
  await using mcp = await overStdio(['--url', served.url], tempFolder(), env, sourceScript);
  const actions = [
    { type: 'open', command: ['xterm'] },
    { type: 'type', text: 'echo called >mcp.txt\n' },
  ];
  expect((await mcp.ok('actions', { actions })).images).toHaveLength(1);
  await expect.poll(() => saved('mcp.txt')).toBe('called\n');
  expect(ties()).toEqual([]);
});
