// What a vendor asks of some accounts, and refuses them.
import { expect, it, onTestFinished, vi } from 'vitest';
import type { ScriptedError } from '../providers/index.ts';
import { after, click, done, ok, start } from './conversation.ts';

it('sends ANTHROPIC_WORKSPACE_ID, and names it to a key that needs one', async () => {
  const message = 'anthropic-workspace-id is required when authenticating with an identity-linked API key';
  const without = await start('anthropic', [{ error: { status: 400, message } }]);
  expect((await without.failure()).message).toContain(`${message}): set ANTHROPIC_WORKSPACE_ID`);
  expect(without.server.requests[0]?.headers).not.toHaveProperty('anthropic-workspace-id');
  vi.stubEnv('ANTHROPIC_WORKSPACE_ID', 'wrkspc_01\n');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { server, send } = await start('anthropic', [done]);
  await send();
  expect(server.requests[0]?.headers['anthropic-workspace-id']).toBe('wrkspc_01');
});

it.each([
  { code: 'credit_balance_exhausted' },
  { code: 'organization_spend_limit_exceeded' },
  { code: 'project_spend_limit_exceeded' },
  { code: 'organization_usage_limit_exceeded' },
  { code: null, type: 'insufficient_quota' },
])("takes OpenAI's %j as final", async (error) => {
  const { failure } = await start('openai', [{ error: { status: 429, body: { error } } }]);
  expect(await failure()).toMatchObject({ retryable: false, message: expect.stringContaining('out of credit') });
});

const exhausted = (quotaId: string, retryDelay: string): ScriptedError => {
  const details = [
    { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId }] },
    { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay },
  ];
  return { status: 429, body: [{ error: { code: 429, message: 'Over.', status: 'RESOURCE_EXHAUSTED', details } }] };
};

it.each<[ScriptedError, RegExp]>([
  [exhausted('GenerateRequestsPerDayPerProjectPerModel', '36s'), /daily quota .* spent \(429: Over\).*when it resets/],
  [exhausted('Other', '43200s'), /quota .* spent.*in about 12 hours/],
  [{ status: 429, retryAfterSeconds: 3000 }, /quota .* spent.*in about 50 minutes/],
  [{ status: 429, message: 'Please retry in 5h2m3.5s.' }, /quota .* spent.*in about 5 hours/],
])("stops at once when Gemini's quota is spent (%#)", async (error, message) => {
  const { failure } = await start('gemini', [{ error }]);
  expect(await failure()).toMatchObject({ retryable: false, message: expect.stringMatching(message) });
});

it.each<[ScriptedError, number]>([
  [exhausted('GenerateRequestsPerMinutePerProjectPerModel', '36.5s'), 36_500],
  [{ status: 429, message: 'Please retry in 250ms.' }, 250],
  [{ status: 429, message: 'Please retry in 7s.', inBody: true }, 7000],
])("reads the delay in Gemini's body (%#)", async (error, retryAfterMs) => {
  const { failure } = await start('gemini', [{ error }]);
  expect(await failure()).toMatchObject({ retryable: true, retryAfterMs });
});

it('goes on as --no-store does when OpenAI retains nothing', async () => {
  const script = [{ calls: [click] }, { calls: [click] }, done];
  const [retaining, unstored] = [
    await start('openai', script, {}, { zeroRetention: true }),
    await start('openai', script, { store: false }),
  ];
  const replies = [];
  for (const run of [retaining, unstored]) {
    await run.send();
    run.conversation.answer({ outcomes: [ok], notes: [], picture: after });
    if (run === retaining)
      expect(await run.send()).toMatchObject({ kind: 'again', warnings: [expect.stringContaining('--no-store')] });
    replies.push(await run.send());
    await run.answer([ok]);
  }
  const lastTwo = ({ server }: typeof retaining) => server.requests.slice(-2).map(({ body }) => body);
  expect(lastTwo(retaining)).toEqual(lastTwo(unstored));
  expect(replies[0]?.size).toEqual({ ...replies[1]?.size, bytes: expect.closeTo(replies[1]?.size?.bytes ?? 0, -1) });
});
