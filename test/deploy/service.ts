// What the tests of both deployments ask of `serve --flows`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../support/files.ts';

const example = readFileSync(join(root, 'examples/service/order.yaml'), 'utf8');
const hold = `
  - run: [touch, "files/begun-\${item}"]
  - expect: { file: ~/files/hold, exists: false, timeoutMs: 90000 }`;

/** The example, but a call shows in `~/files` that it has begun, and waits for as long as `hold` is there. */
export const orderFlow = example.replace('\nsteps:', () => `\nsteps:${hold}`);

/** For `fetch`: a call that has its item for a key. */
export const orderOf = (item: string, token = '') => ({
  method: 'POST',
  headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', 'idempotency-key': item },
  body: JSON.stringify({ vars: { item, quantity: '12' } }),
});

export const orderPath = '/v1/flows/order/calls';
