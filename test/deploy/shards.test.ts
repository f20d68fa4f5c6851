import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { project } from '../flow/project.ts';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';

let served: Served;
beforeAll(async () => {
  served = await startServe();
});
afterAll(() => served.stop());

const run = (cwd: string, ...args: string[]) =>
  deskhand(['test', 'flows', `--url=${served.url}`, ...args], { cwd, env: { DESKHAND_TOKEN: tokens.driver } });

test('shards do not merge if a fragment changed between them', async () => {
  const uses = 'steps:\n- use: _part.yaml';
  const cwd = project({ 'flows/a.yaml': uses, 'flows/b.yaml': uses, 'flows/_part.yaml': 'steps:\n- run: [id]' });
  for (const index of [1, 2]) await run(cwd, `--shard=${index}/2`, `--out=all/${index}`);
  expect((await deskhand(['report', 'all'], { cwd })).exitCode).toBe(0);
  writeFileSync(join(cwd, 'flows/_part.yaml'), 'steps:\n- run: [date]');
  await run(cwd, '--shard=2/2', '--out=all/2');
  const merge = await deskhand(['report', 'all'], { cwd });
  expect(merge).toMatchObject({ exitCode: 4, stderr: expect.stringContaining('their flows differ') });
});

test('a stopped shard does not wait for a program on its desktop', async () => {
  const step = '- run: [sh, -c, "touch begun; sleep 600"]\n  timeoutMs: 600000';
  const shard = run(project({ 'flows/a.yaml': `steps:\n${step}` }));
  await expect.poll(async () => (await served.driver.send('GET', '/v1/files/begun')).status).toBe(200);
  shard.kill('SIGTERM');
  expect((await shard).exitCode).toBe(143);
});
