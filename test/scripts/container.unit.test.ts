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
  return execa(join(root, 'scripts/start'), args, {
    cwd,
    env: { PATH: `${cwd}:${process.env.PATH}`, ...env },
    extendEnv: false,
    input: 'a message',
  });
}

test('mcp has stdin and stdout to itself, its secrets by name, and the right to its firewall', async () => {
  const env = { PASSWORD: 'hidden-value', PIN_FILE: 'pin.txt', UNRELATED: 'x' };
  const { stdout, stderr } = await start(['mcp', '--secret', 'PASSWORD@Log in', '--secret=PIN', '--offline'], env);
  expect(stdout).toBe('a message');
  expect(stderr).toMatch(/--cap-add NET_ADMIN --env PASSWORD --env PIN_FILE deskhand mcp/);
  expect(stderr).not.toMatch(/hidden-value|UNRELATED|--tty/);
});

test("a container on this machine's network never gets that right", async () => {
  const { stderr } = await start(['mcp', '--url', 'http://127.0.0.1:1', '--offline']);
  expect(stderr).toContain('--network host');
  expect(stderr).not.toContain('NET_ADMIN');
});
