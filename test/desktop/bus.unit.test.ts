import { expect, test } from 'vitest';
import { App, NotAnswering } from '../../desktop/tree/bus.ts';

test('an app that needs 10 s to list a long table is not frozen, but one that needs as long for a short one is', async () => {
  const invoke = async (_message: unknown, { timeout }: { timeout: number }) => {
    await Promise.resolve();
    if (timeout < 10_000) throw Object.assign(new Error('No reply'), { timeout });
    return [];
  };
  const app = new App({ invoke } as never, ':1.1');
  const queuedBehind = () => app.call('/label', 'Accessible.GetState');
  expect(await Promise.all([app.children('/table', 4500), queuedBehind()])).toEqual([[], []]);
  await expect(app.children('/table', 10)).rejects.toThrow(NotAnswering);
});
