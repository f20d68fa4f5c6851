import { afterAll, beforeAll, expect, test } from 'vitest';
import { version, versionHeader } from '../../base/package.ts';
import { type Served, startServe } from '../support/cli.ts';

let served: Served;
beforeAll(async () => {
  served = await startServe();
});
afterAll(() => served.stop());

const oversize = JSON.stringify({ text: 'x'.repeat(5 << 20) });
const nested = [`{"a":${'['.repeat(500_000)}${']'.repeat(500_000)}}`, `${'{"a":'.repeat(65)}1${'}'.repeat(65)}`];

test.each([
  ['POST', '/v1/actions'],
  ['POST', '/v1/runs'],
  ['PUT', '/v1/control'],
  ['POST', '/internal/act'],
  ['POST', '/internal/ask'],
  ['POST', '/internal/query/context'],
  ['PUT', '/internal/console/runs/any/paused'],
])('%s %s refuses oversize and deeply nested bodies', async (method, path) => {
  const refusal = async (body: string) => {
    const response = await served.console.send(method, path, body, { [versionHeader]: version });
    return { status: response.status, ...((await response.json()) as object) };
  };
  expect(await refusal(oversize)).toMatchObject({ status: 413, error: { code: 'too_large' } });
  for (const body of nested) {
    const message = expect.stringContaining('nested more than 64 deep');
    expect(await refusal(body)).toMatchObject({ status: 400, error: { message } });
  }
  expect((await fetch(`${served.url}/healthz`)).status).toBe(200);
});

test('brackets within a string are no nesting', async () => {
  const actions = [{ type: 'key', keys: `\\"${'['.repeat(100)}` }];
  expect(await served.driver.json('POST', '/v1/actions', { actions })).toMatchObject({
    results: [{ status: 'failed' }],
  });
});
