import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { anySignal } from '../../base/poll.ts';

function abortedUnheard() {
  const source = new AbortController();
  const signal = anySignal([anySignal([source.signal]), new AbortController().signal]);
  source.abort('released');
  return signal;
}

test('an abort is remembered after its controller has been collected', async () => {
  setFlagsFromString('--expose-gc');
  const signal = abortedUnheard();
  await setImmediate();
  runInNewContext('gc')();
  expect([signal.aborted, signal.reason]).toEqual([true, 'released']);
});
