import { expect, test } from 'vitest';
import { App, NotAnswering } from '../../desktop/tree/bus.ts';

type Reply = (error: Error | null, value?: unknown) => void;

const appThat = (answer: (reply: Reply, timeout: number, path: string) => unknown): App => {
  const invoke = ({ path }: { path: string }, { timeout }: { timeout: number }, reply: Reply) =>
    answer(reply, timeout, path);
  return new App({ invoke } as never, ':1.1');
};
const noReply = (timeout: number): Error => Object.assign(new Error('No reply'), { timeout });
const paths = Array.from({ length: 1000 }, (_, index) => `/${index}`);
const askAll = (app: App): Promise<unknown>[] => paths.map((path) => app.call(path, 'Accessible.GetState'));

test('an app that needs 10 s to list a long table is not frozen, but one that needs as long for a short one is', async () => {
  const app = appThat((reply, timeout) => setImmediate(reply, timeout < 10_000 ? noReply(timeout) : null, []));
  const queuedBehind = () => app.call('/label', 'Accessible.GetState');
  expect(await Promise.all([app.children('/table', 4500), queuedBehind()])).toEqual([[], []]);
  await expect(app.children('/table', 10)).rejects.toThrow(NotAnswering);
});

test('each of more calls than can be in flight gets its own answer', async () => {
  const app = appThat((reply, _timeout, path) => setImmediate(reply, null, path));
  expect(await Promise.all(askAll(app))).toEqual(paths);
});

test('calls that wait their turn all end when the app has frozen, or has gone', async () => {
  const frozen = appThat((reply, timeout) => setImmediate(reply, noReply(timeout)));
  const errors = await Promise.all(askAll(frozen).map((call) => call.catch((error: unknown) => error)));
  expect(errors.every((error) => error instanceof NotAnswering)).toBe(true);
  const gone = appThat((reply) => reply(new Error('The connection is closed')));
  expect(await Promise.all(askAll(gone))).toEqual(paths.map(() => undefined));
});
