// What scripts/start asks of a container engine, seen by one that only reports it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { root, tempFolder } from '../support/files.ts';

async function start(args: string[], env: Record<string, string> = {}) {
  const cwd = tempFolder();
  const engine = '#!/bin/sh\nif [ "$1" = run ]; then echo "$@" >&2; cat; else echo noise; fi\n';
  writeFileSync(join(cwd, 'docker'), engine, { mode: 0o755 });
  writeFileSync(join(cwd, 'pin.txt'), '1234');
  return execa(join(root, 'scripts/start'), args, {
    cwd,
    env: { PATH: `${cwd}:${process.env.PATH}`, ...env },
    extendEnv: false,
    input: 'a message',
    reject: false,
  });
}

test('mcp has stdin and stdout to itself, its secrets by name, and the right to its firewall', async () => {
  const env = { PASSWORD: 'hidden-value', PIN_FILE: 'pin.txt', UNRELATED: 'x' };
  const { stdout, stderr } = await start(['mcp', '--secret', 'PASSWORD@Log in', '--secret=PIN', '--offline'], env);
  expect(stdout).toBe('a message');
  expect(stderr).toMatch(
    /--cap-add NET_ADMIN --env PASSWORD --volume \/\S+\/pin.txt:\/host\/secrets\/PIN_FILE:ro --env PIN_FILE=\/host\/secrets\/PIN_FILE deskhand:start mcp/,
  );
  expect(stderr).not.toMatch(/hidden-value|UNRELATED|--tty/);
});

test("a container on this machine's network never gets that right", async () => {
  const { stderr } = await start(['mcp', '--url', 'http://127.0.0.1:1', '--offline']);
  expect(stderr).toContain('--network host');
  expect(stderr).not.toContain('NET_ADMIN');
});

test.each(['--home logins', '--home=logins'])('%s is a folder on this machine', async (flag) => {
  const { stderr } = await start(['mcp', ...flag.split(' '), '--size', '800x600']);
  expect(stderr).toMatch(/--volume \/\S+\/logins:\/data .*mcp --port \d+ --home[ =]\/data --size 800x600$/);
});

test.each([
  'run Task --out /tmp/out',
  'run Task --save-flow=../note.yaml',
  'test flows --junit /tmp/junit.xml',
  'screenshot --url http://127.0.0.1:1 /tmp/screen.png',
])('%s is refused, as the file would go with the container', async (args) => {
  const ended = await start(args.split(' '));
  expect(ended).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('sees only this folder') });
});
