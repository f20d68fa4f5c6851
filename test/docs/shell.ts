// Runs a sample from the manual as a reader would paste it, in a folder of its own.
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { compileCache, mainScript } from '../support/cli.ts';
import { fixture, root, tempFolder } from '../support/files.ts';

const quoted = (word: string) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

export function reader(files: Record<string, string> = {}) {
  const [cwd, bin] = [tempFolder(), tempFolder()];
  const write = (path: string, text: string, mode = 0o644) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode });
  };
  const command = (name: string, body: string) => write(join(bin, name), `#!/bin/bash\n${body}\n`, 0o755);
  for (const [name, text] of Object.entries(files)) write(join(cwd, name), text);
  cpSync(join(root, 'examples'), join(cwd, 'examples'), { recursive: true });
  symlinkSync(join(root, 'examples/own-app/split-bill'), join(bin, 'split-bill'));
  command(
    'accounts',
    `exec /usr/bin/python3 -B ${quoted(fixture('accounts-gtk.py'))} ${quoted(join(cwd, 'booked.txt'))}`,
  );
  // The default port may be in use on this machine.
  command(
    'deskhand',
    `[[ $1 == serve && $* != *--port* ]] && set -- "$@" --port 0\nexec ${quoted(process.execPath)} ${quoted(mainScript)} "$@"`,
  );
  let said = '';
  return {
    cwd,
    command,
    read: (name: string) => readFileSync(join(cwd, name), 'utf8'),
    /** The output of all commands until now, also of one that is still running. */
    saidSoFar: () => said,
    /** Every line must succeed. */
    paste: async (code: string, env: Record<string, string | undefined> = {}) => {
      const shell = execa('bash', ['-e', '-O', 'expand_aliases', '-c', code], {
        cwd,
        env: { PATH: `${bin}:${dirname(process.execPath)}:${process.env.PATH}`, ...compileCache, ...env },
        extendEnv: false,
        stdin: 'ignore',
        all: true,
        reject: false,
      });
      shell.all.on('data', (chunk) => {
        said += chunk;
      });
      const { exitCode, all } = await shell;
      expect(exitCode, all).toBe(0);
      return all;
    },
  };
}
