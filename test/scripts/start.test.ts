import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { version } from '../../base/package.ts';
import { clientOf, compileCache } from '../support/cli.ts';
import { root, tempFolder } from '../support/files.ts';

/** Runs the script from a folder outside the checkout, with no key. */
function start(args: string[], cwd = tempFolder()) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, ...compileCache };
  const child = execa(join(root, 'scripts/start'), args, {
    cwd,
    env,
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  });
  onTestFinished(async () => {
    child.kill();
    await child;
  });
  return child;
}

test.each(['setup', 'test', 'bench'])('scripts/%s --help prints its usage, and does nothing else', async (name) => {
  const { stdout, stderr } = await execa(join(root, 'scripts', name), ['--help']);
  expect([stdout, stderr]).toEqual([expect.stringMatching(`^Usage: scripts/${name}\\s[^#]*$`), '']);
});

describe('scripts/start --native', () => {
  test('leaves stdout to the program, and has nothing to set up the second time', async () => {
    expect(await start(['--native', '--version'])).toMatchObject({ exitCode: 0, stdout: version });
    expect(await start(['--native', '--version'])).toMatchObject({ exitCode: 0, stdout: version, stderr: '' });
  });

  test('passes on arguments whole, and the exit code', async () => {
    const { exitCode, stdout, stderr } = await start(['--native', 'serve', '--size', 'very * big']);
    expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
    expect(stderr).toContain('"very * big" is not a usable screen size');
  });

  test('with no key, brings up a desktop and prints its link; a signal ends it', async () => {
    const cwd = tempFolder();
    const child = start(['--native', 'serve', '--port', '0'], cwd);
    let stdout = '';
    child.stdout.on('data', (chunk) => {
      stdout += chunk;
    });
    await expect.poll(() => stdout, { timeout: 60_000 }).toContain('DESKHAND_URL=');
    const [, url = '', token] = /^Console: (\S+)\/#token=(\S+)/.exec(stdout) ?? [];
    expect((await clientOf(url, token).send('GET', '/v1/screenshot')).status).toBe(200);
    expect(existsSync(join(cwd, 'files'))).toBe(true);

    child.kill('SIGINT');
    expect(await child).toMatchObject({ exitCode: 130, stderr: expect.stringContaining('Stopping') });
    await expect(fetch(`${url}/healthz`)).rejects.toThrow('fetch failed');
  });
});
