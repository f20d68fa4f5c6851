import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { clientOf, deskhand, startServe } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';

const key = { ANTHROPIC_API_KEY: 'unused', ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' };

test.each([
  [['run', 'task'], {}, /^No API key is set: set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY\.$/],
  [['run', 'task', '--model', 'gpt-6.2-sol'], key, /needs a key: set OPENAI_API_KEY/],
  [['run', ' '], key, /^The task is empty/],
  [['run', 'task', '--max-turns', '0'], key, /Give a whole number from 1/],
  [['run', 'task', '--url', 'localhost:8080'], key, /give one like http:\/\/localhost:8080/],
  [['serve', '--size', '640x480'], {}, /^"640x480" is not a usable screen size: give WIDTHxHEIGHT from 800x600/],
  [['serve', '--port', '0'], { PATH: tempFolder() }, /^The desktop needs Xvfb, .*apt-get install xvfb/],
  [
    ['serve'],
    { DESKHAND_TOKEN: 'same', DESKHAND_CONSOLE_TOKEN: 'same' },
    /could approve itself\. Give them different values/,
  ],
  [['serv'], {}, /unknown command 'serv'.*Did you mean serve/],
])('%j with %j exits 2 with one sentence', async (args, env, message) => {
  const { exitCode, stdout, stderr } = await deskhand(args, { env });
  expect({ exitCode, stdout, stderr }).toEqual({ exitCode: 2, stdout: '', stderr: expect.stringMatching(message) });
  expect(stderr).not.toContain('\n');
});

test('a taken port is named', async () => {
  await using other = createServer().listen(0, '127.0.0.1');
  await once(other, 'listening');
  const { port } = other.address() as { port: number };
  expect(await deskhand(['serve', '--port', String(port)])).toMatchObject({
    exitCode: 2,
    stderr: `Port ${port} is taken: stop the program that uses it, or choose another with --port.`,
  });
});

test('serve makes up its tokens, prints them, and warns that it is no sandbox', async () => {
  const served = await startServe([], { env: { DESKHAND_TOKEN: '', DESKHAND_CONSOLE_TOKEN: '' } });
  const printed = [...served.stdout.matchAll(/(?:#token|DESKHAND_TOKEN)=(\S+)/g)].map((match) => match[1]);
  expect(new Set(printed).size).toBe(2);
  for (const token of printed)
    expect((await clientOf(served.url, token).send('GET', '/v1/screenshot')).status).toBe(200);
  expect((await served.stop()).stderr).toContain('this is no sandbox');
});

test('a token can be given as its hash, which is then no token itself', async () => {
  const hash = `sha256:${createHash('sha256').update('open-sesame').digest('hex')}`;
  await using served = await startServe([], { env: { DESKHAND_TOKEN: hash } });
  expect((await clientOf(served.url, 'open-sesame').send('GET', '/v1/screenshot')).status).toBe(200);
  expect((await clientOf(served.url, hash).send('GET', '/v1/screenshot')).status).toBe(401);
});

test('serve closes by itself after --idle-timeout', async () => {
  const { exitCode, stderr } = await deskhand(['serve', '--port', '0', '--idle-timeout', '200ms']);
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('--idle-timeout')]);
});

test('doctor passes here, and names each fix elsewhere', async () => {
  expect(await deskhand(['doctor'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^ok +A desktop starts.*No API key is set/s),
  });
  const env = { PATH: tempFolder(), OPENAI_API_KEY: 'two words', AZURE_OPENAI_API_KEY: 'for-other-work' };
  expect(await deskhand(['doctor'], { env })).toMatchObject({
    exitCode: 2,
    stdout: expect.stringMatching(
      /^fix +The desktop needs Xvfb.*^fix +OPENAI_API_KEY holds a space.*^note +--via azure needs/ms,
    ),
  });
});
