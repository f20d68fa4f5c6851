// Scripted models that go by what they are told, not by the probe app's colours.
import { expect } from 'vitest';
import { chooseModel, type ProviderName } from '../../agent/models.ts';
import { Run, type RunOptions } from '../../agent/run.ts';
import type { Computer } from '../../protocol/computer.ts';
import { type ScriptedCall, type ScriptedReply, type Seen, startModelServer } from '../providers/index.ts';
import { tempFolder } from '../support/files.ts';
import { traceIn } from './scripted.ts';

export const call = (name: string, input: Record<string, unknown>): ScriptedCall => ({ type: 'function', name, input });
export const replies = (...calls: ScriptedCall[]): ScriptedReply => ({ calls });

/** After its last reply, the model says that it is done. */
export async function runReplies(
  computer: Computer,
  vendor: ProviderName,
  script: (ScriptedReply | ((seen: Seen) => ScriptedReply))[],
  options: Partial<RunOptions> = {},
) {
  const server = await startModelServer(vendor, (seen) => {
    const reply = script[seen.turn - 1] ?? { text: 'Done.' };
    return typeof reply === 'function' ? reply(seen) : reply;
  });
  const out = tempFolder();
  const run = new Run(computer, { task: 'Do the task.', ...chooseModel(server.model, server.env), out, ...options });
  const result = await run.run().finally(() => server.close());
  expect(server.violations).toEqual([]);
  return { result, out, trace: traceIn(out), seen: server.requests.flatMap(({ seen }) => seen ?? []) };
}
