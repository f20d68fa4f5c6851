// The README's commands, in order, in the image.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFailed, test } from 'vitest';
import { call, replies } from '../agent/calls.ts';
import { buildImage, buildTimeoutMs, engine } from '../image/engine.ts';
import { startModelServer } from '../providers/index.ts';
import { root } from '../support/files.ts';
import { done, writeNote } from './moves.ts';
import { sampleOf, samples } from './pages.ts';
import { reader } from './shell.ts';

/** Builds nothing, and runs the tests' image on this machine's network, where the model is. */
const dockerWith = (image: string) => `[[ $1 == run ]] || exit 0
  args=()
  while shift && (($#)); do case $1 in
    -it) ;; -p | --publish | --network) shift ;; deskhand | deskhand:start) args+=(${image}) ;; *) args+=("$1") ;;
  esac; done
  PATH=$ENGINE_PATH exec ${engine} run --network host "\${args[@]}" --host 127.0.0.1 --port 0`;

describe.skipIf(!engine)('in the image', { timeout: 300_000 }, () => {
  beforeAll(() => buildImage('full'), buildTimeoutMs);

  test("the README's commands run a flow, record one and replay it; a model then runs programs", async () => {
    const { paste, read, command, cwd, saidSoFar } = reader();
    onTestFailed(() => console.error(saidSoFar()));
    command('docker', dockerWith(await buildImage('full')));
    mkdirSync(join(cwd, 'scripts'));
    writeFileSync(join(cwd, 'scripts/start'), `#!/bin/sh\nexec '${root}/scripts/start' "$@"\n`, { mode: 0o755 });
    await using model = await startModelServer('anthropic', [
      ...(writeNote as []),
      replies(call('exec_py', { code: 'pyautogui.write("1")' })),
      done,
      replies(call('bash', { command: 'cp ~/files/note.txt ~/files/merged.csv' })),
      done,
    ]);
    const commands = samples.filter(({ page, language }) => page === 'README.md' && language === 'sh');
    // The last sample replaces scripts/start with an alias that does not pass on the model's address.
    commands.splice(-1, 0, sampleOf('code-and-shell', '--route code'));
    // This test is itself a part of scripts/test.
    const code = commands.map((each) => each.code.replace(/^scripts\/test .*\n/m, '')).join('');
    const { PATH, ...env } = process.env;
    const said = await paste(code, { ...env, ENGINE_PATH: PATH, ...model.env });
    expect(said.match(/^1 passed|its checks pass/gm)).toEqual(['1 passed', 'its checks pass', '1 passed', '1 passed']);
    expect([read('files/note.txt'), read('files/merged.csv'), model.violations]).toEqual([
      'Call Globex',
      'Call Globex',
      [],
    ]);
  });
});

test("the README's flow is the example that its first command runs", () => {
  expect(readFileSync(join(root, 'examples/editor.yaml'), 'utf8')).toContain(sampleOf('README.md', 'steps:').code);
});
