// What the tests of the code route and the shell share.
import { onTestFinished, vi } from 'vitest';
import { Exchange, programLimits } from '../../agent/tools/interpreter.ts';
import type { ScriptedReply, Seen } from '../providers/index.ts';

export const calling = (name: string, input: Record<string, unknown>): ScriptedReply => ({
  calls: [{ type: 'function', name, input }],
});
export const python = (...lines: string[]) => calling('exec_py', { code: lines.join('\n') });
export const bash = (command: string) => calling('bash', { command });
export const editing = (input: Record<string, unknown>) => calling('str_replace_based_edit_tool', input);

/** What the model was told of each call, in order. */
export const answers = (seen: Seen[]) => seen.flatMap(({ results }) => results.map(({ text }) => text));

/** For this test only. */
export function limitSeconds(seconds: number) {
  const usual = programLimits.seconds;
  programLimits.seconds = seconds;
  onTestFinished(() => {
    programLimits.seconds = usual;
  });
}

/** Lets the time of the next call run out as soon as it has printed this, however long that takes. */
export async function runOutAfter(printed: RegExp) {
  using next = vi.spyOn(Exchange.prototype, 'next');
  const exchange = await vi.waitUntil(() => next.mock.contexts[0] as Exchange | undefined, 60_000);
  await vi.waitUntil(async () => printed.test(await exchange.output()), 60_000);
  exchange.leftMs = 0;
}
