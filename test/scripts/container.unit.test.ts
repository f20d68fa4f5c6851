// What scripts/start asks of a container engine, seen by one that only reports it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { clouds } from '../../agent/clouds/table.ts';
import { readIfThere, root, tempFolder } from '../support/files.ts';

async function start(args: string[], env: Record<string, string> = {}) {
  const cwd = tempFolder();
  const engine =
    '#!/bin/sh\nif [ "$1" = run ]; then echo "$@" >&2; cat; env >env.txt; else echo "${SYSTEM:-noise}"; fi\n';
  writeFileSync(join(cwd, 'docker'), engine, { mode: 0o755 });
  writeFileSync(join(cwd, 'pin.txt'), '1234');
  const ended = await execa(join(root, 'scripts/start'), args, {
    cwd,
    env: { PATH: `${cwd}:${process.env.PATH}`, ...env },
    extendEnv: false,
    input: 'a message',
    reject: false,
  });
  return { ...ended, env: readIfThere(join(cwd, 'env.txt')) };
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
  'serve --flows /srv/flows',
  'test flows --junit /tmp/junit.xml',
  'screenshot --url http://127.0.0.1:1 /tmp/screen.png',
])('%s is refused, as the file would go with the container', async (args) => {
  const ended = await start(args.split(' '));
  expect(ended).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('sees only this folder') });
});

test('a proxy and its certificates reach the container, and SELinux lets it use its mounts', async () => {
  const env = { HTTPS_PROXY: 'http://me:hidden@proxy:3128', no_proxy: 'a', NODE_EXTRA_CA_CERTS: 'pin.txt' };
  const { stderr } = await start(['run', 'Task'], env);
  for (const part of ['--env HTTPS_PROXY ', '--env no_proxy ', '--security-opt label=disable'])
    expect(stderr).toContain(part);
  expect(stderr).toMatch(/pin.txt:(\S+):ro --env NODE_EXTRA_CA_CERTS=\1 /);
  expect(stderr).not.toMatch(/hidden|--network/);
  const local = await start(['run', 'Task'], { https_proxy: '127.0.0.1:3128', OPENAI_API_KEY: 'k' });
  expect(local.stderr).toContain('--network host');
});

test("a cloud's settings and files reach the container only when it is used", async () => {
  const env = {
    AWS_REGION: 'us-east-1',
    AWS_PROFILE: 'work',
    AWS_CONFIG_FILE: 'pin.txt',
    GOOGLE_APPLICATION_CREDENTIALS: 'pin.txt',
    AZURE_OPENAI_API_KEY: 'hidden',
    AZURE_OPENAI_ENDPOINT: 'http://127.0.0.1:1',
  };
  const asked = async (...args: string[]) => (await start(args, env)).stderr;
  expect(await asked('run', 'Task')).not.toMatch(/AWS|GOOGLE|AZURE|--network/);
  const bedrock = await asked('run', 'Task', '--via', 'bedrock');
  expect(bedrock).toMatch(/pin.txt:(\/host\/\S+):ro --env AWS_CONFIG_FILE=\1 --env AWS_PROFILE --env AWS_REGION /);
  expect(bedrock).not.toMatch(/GOOGLE|AZURE/);
  expect(await asked('serve', '--via=vertex')).toMatch(/:(\/host\/\S+):ro --env GOOGLE_APPLICATION_CREDENTIALS=\1 /);
  expect(await asked('doctor')).toMatch(/--network host --env AZURE_OPENAI_API_KEY --env \w+ deskhand:start doctor$/);
  const script = readIfThere(join(root, 'scripts/start'));
  for (const { hosts, keyVariables } of Object.values(clouds))
    for (const name of [...Object.values(hosts), ...keyVariables])
      expect(script).toMatch(new RegExp(`cloud_variables\\+=.*${name} `));
});

test('on Docker Desktop, an address on this machine goes by the name that the engine has for it', async () => {
  const desktop = { SYSTEM: 'Docker Desktop' };
  const model = await start(['run', 'http://localhost/', '--base-url', 'http://localhost:11434/v1'], desktop);
  expect(model.stderr).toMatch(/--publish .* http:\/\/localhost\/ --base-url http:\/\/host.docker.internal:11434\/v1$/);
  const proxied = { ...desktop, DESKHAND_URL: 'http://[::1]:1', HTTPS_PROXY: 'http://me:pw@127.0.0.1:3128' };
  const remote = await start(['snapshot', '--url=http://127.0.0.1:8080'], proxied);
  expect(remote.stderr).toMatch(/--url=http:\/\/host.docker.internal:8080$/);
  expect(remote.env?.split('\n')).toEqual(
    expect.arrayContaining([
      'DESKHAND_URL=http://host.docker.internal:1',
      'HTTPS_PROXY=http://me:pw@host.docker.internal:3128',
    ]),
  );
  expect(model.stderr + remote.stderr).not.toContain('--network');
});

test('a checkout with the line endings of Windows still has scripts that Linux can run', async () => {
  const folder = tempFolder();
  const paths = ['scripts/start', 'image/install-packages', 'image/packages/slim.txt'];
  await execa('git', ['-c', 'core.autocrlf=true', 'checkout-index', `--prefix=${folder}/`, ...paths], { cwd: root });
  for (const path of paths) expect(readIfThere(join(folder, path))).toMatch(/^[^\r]+$/);
});
