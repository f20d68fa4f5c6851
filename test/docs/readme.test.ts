// The samples that need the image.
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { call, replies } from '../agent/calls.ts';
import { buildImage, buildTimeoutMs, engine, engineCommand } from '../image/engine.ts';
import { startModelServer } from '../providers/index.ts';
import { done, writeNote } from './moves.ts';
import { sampleOf } from './pages.ts';
import { reader } from './shell.ts';

const sample = (name: string, words: string) => sampleOf(name, words).code;

describe.skipIf(!engine)('in the image', () => {
  beforeAll(() => buildImage('full'), buildTimeoutMs);
  const [quickStart, programs] = [sample('README.md', 'docker build'), sample('code-and-shell', '--route code')];

  /** `docker` is the engine with the test's image, and on this machine's network, where the model is. */
  async function dockerReader() {
    const user = reader();
    const run = `args=(); for word in "\${@:2}"; do case $word in
      -it | -p | 127.0.0.1:8080:8080) ;; deskhand) args+=(${await buildImage('full')}) ;; *) args+=("$word") ;; esac; done
      PATH=$ENGINE_PATH exec ${engine} run --network host -e ANTHROPIC_BASE_URL "\${args[@]}" --host 127.0.0.1 --port 0`;
    user.command('docker', `[[ $1 == build ]] && exit\n${run}`);
    return { ...user, env: { ...process.env, ENGINE_PATH: process.env.PATH } };
  }

  test("the README's commands test, record and replay; a model then runs programs", async () => {
    const {
      paste,
      read,
      env: { PATH: _, ...env },
    } = await dockerReader();
    const script = [
      ...(writeNote as []),
      replies(call('exec_py', { code: 'pyautogui.write("1")' })),
      done,
      replies(call('bash', { command: 'cp ~/files/note.txt ~/files/merged.csv' })),
      done,
    ];
    await using model = await startModelServer('anthropic', script);
    expect(await paste(quickStart + programs, { ...env, ...model.env })).toContain('its checks pass');
    expect([read('files/note.txt'), read('files/merged.csv'), model.violations]).toEqual([
      'Call Globex',
      'Call Globex',
      [],
    ]);
  });

  const findTargets = sample('testing', 'docker exec desk');
  test('testing: a desktop in the background gives its tree', async () => {
    const [user, name] = [reader(), `deskhand-test-desk-${process.pid}`];
    onTestFinished(async () => {
      await engineCommand('rm', '--force', name).catch(() => undefined);
    });
    user.command('docker', `PATH=$ENGINE_PATH exec ${engine} "$@"`);
    const own = findTargets
      .replaceAll(/\bdesk\b/g, name)
      .replace('my-tests', await buildImage('full'))
      .replace('split-bill', 'galculator')
      .replace(':8080:8080', '::8080');
    const { PATH, ...env } = process.env;
    expect(await user.paste(own, { ...env, ENGINE_PATH: PATH })).toContain('- button "7"');
  });
});
