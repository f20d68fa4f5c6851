// Scripted models that look at the screen, and runs that use them.
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { chooseModel } from '../../agent/models.ts';
import { Run, type RunOptions } from '../../agent/run.ts';
import type { Point } from '../../base/geometry.ts';
import type { Computer } from '../../protocol/computer.ts';
import type { TraceEvent } from '../../trace/events.ts';
import { type ScriptedReply, type Seen, type ServerName, startModelServer } from '../providers/index.ts';
import { jsonLines, tempFolder } from '../support/files.ts';
import { find } from './find.ts';

export { find };

/** The colours of the probe app's parts. */
export const colours = { target: [255, 0, 255], source: [0, 0, 255], zone: [0, 170, 0] } as const;

/** A reply, or how to make one from where the target is in the latest screenshot. */
export type Move = ScriptedReply | ((target: Point, seen: Seen) => ScriptedReply | Promise<ScriptedReply>);

export const done: ScriptedReply = { text: 'Done.' };
export const clickTarget = (target: Point): ScriptedReply => ({ calls: [{ type: 'click', ...target }] });
export const typing = (text: string): ScriptedReply => ({ calls: [{ type: 'type', text }] });

/** A server that makes these moves in turn. The test fails if a request breaks one of the vendor's rules. */
export async function scriptedModel(vendor: ServerName, moves: Move[], model?: string) {
  const script = async (seen: Seen): Promise<ScriptedReply> => {
    const move = moves[seen.turn - 1];
    if (!move) throw new Error(`It has no reply for turn ${seen.turn}.`);
    return typeof move === 'function' ? move(await find(seen.picture, colours.target), seen) : move;
  };
  const server = await startModelServer(vendor, script, { model });
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  return server;
}

export function traceIn(folder: string) {
  const events: TraceEvent[] = jsonLines(join(folder, 'trace.jsonl'));
  const all = <Type extends TraceEvent['type']>(type: Type) =>
    events.filter((event): event is Extract<TraceEvent, { type: Type }> => event.type === type);
  return { events, all };
}

export async function runScript(
  computer: Computer,
  vendor: ServerName,
  moves: Move[],
  { modelId, ...options }: Partial<RunOptions> & { modelId?: string } = {},
) {
  const server = await scriptedModel(vendor, moves, modelId);
  const out = tempFolder();
  const choice = chooseModel(server.model, server.env, server.options);
  const result = await new Run(computer, {
    task: 'Do the task.',
    ...choice,
    out,
    approvalTimeoutMs: 60_000,
    ...options,
  }).run();
  return { result, out, trace: traceIn(out), seen: server.requests.flatMap(({ seen }) => seen ?? []) };
}
