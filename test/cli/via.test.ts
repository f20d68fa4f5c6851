// --via from end to end. Every credential is explicit, and the vendor's own address leads to a server that must hear nothing.
import { expect, it, onTestFinished, vi } from 'vitest';
import { connect, runTask } from '../../index.ts';
import { startModelServer } from '../providers/index.ts';
import { deskhand, startServe, tokens } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';

it("keeps a desktop's runs, follow-ups, guests and plans on their cloud", async () => {
  const plan = {
    notes: [],
    scenarios: [{ title: 'Look', startingState: [], steps: ['Look'], expectedResults: ['It is there'] }],
  };
  await using vendor = await startModelServer('anthropic', []);
  await using bedrock = await startModelServer('bedrock-mantle', () => ({ text: 'Done.' }));
  await using foundry = await startModelServer('foundry', [{ text: 'Done.' }, { text: JSON.stringify(plan) }]);
  const env = { ...vendor.env, ...bedrock.env, ...foundry.env, DESKHAND_TOKEN: tokens.driver };
  await using served = await startServe(['--via', 'bedrock'], { env });
  const { json, send } = served.console;
  const ended = (id: string) => vi.waitUntil(async () => (await json('GET', `/v1/runs/${id}`)).result, 30_000);

  const first = await json('POST', '/v1/runs', { task: 'Look.', model: 'claude-opus-5-6' });
  expect(await ended(first.id)).toMatchObject({ status: 'done', costUsd: 0.006 });
  const second = await json('POST', `/v1/runs/${first.id}/messages`, { text: 'Again.' });
  expect(await ended(second.id)).toMatchObject({ status: 'done' });

  const guest = ['--url', served.url, '--via', 'foundry'];
  expect(await deskhand(['run', 'Private.', ...guest], { env })).toMatchObject({ exitCode: 0 });
  const { runs } = await json('GET', '/v1/runs');
  const refused = await send('POST', `/v1/runs/${runs[0].id}/messages`, { text: 'Again.' });
  expect([refused.status, await refused.text()]).toEqual([400, expect.stringContaining('with --via foundry')]);

  const planned = await deskhand(['plan', 'Look', '--open', 'xterm', '--out', 'plan.md', ...guest], { env });
  expect(planned.stderr).toContain('deskhand generate plan.md --out flows --via foundry');

  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  await using desktop = await connect(served.url, { token: tokens.driver });
  expect(await runTask(desktop, 'Look.', { via: 'bedrock', out: tempFolder() })).toMatchObject({ status: 'done' });
  expect([vendor, bedrock, foundry].map(({ requests }) => requests.length)).toEqual([0, 3, 2]);
  expect([...bedrock.violations, ...foundry.violations]).toEqual([]);
});
