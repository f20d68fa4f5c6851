// Makes a flow's steps from a run's trace.
import { z } from 'zod';
import { DeskhandError } from '../../base/errors.ts';
import { isInput } from '../../protocol/actions.ts';
import { passwordMark } from '../../protocol/passwords.ts';
import type { TraceEvent } from '../../trace/events.ts';
import { TraceReader } from '../../trace/reader.ts';
import { stepForTool } from './programs.ts';
import { Recorder } from './recorder.ts';
import type { RecordedStep, Recording } from './recorded-step.ts';

const fillCall = z.object({
  name: z.literal('act_on'),
  input: z.object({ action: z.literal('fill'), text: z.string() }),
});

/** The trace leaves a text out, or has stars for it, while it may be a password. */
function valueFilledBy(call: unknown): string | undefined {
  const text = fillCall.safeParse(call).data?.input.text;
  return text === undefined || /…|^\*+$|\$\{/.test(text) || text.includes(passwordMark) ? undefined : text;
}

/** `stepFor` gives the step for a successful call of one of the caller's own tools. */
type Options = { goesOn?: boolean; stepFor?: (tool: string) => RecordedStep | undefined };

async function readSteps(folder: string, { goesOn, stepFor }: Options): Promise<Recording> {
  const recorder = new Recorder({ goesOn });
  let head: Omit<Recording, 'steps'> = { name: '' };
  let reason = '';
  let started: Extract<TraceEvent, { type: 'action.started' }> | undefined;
  let call: Extract<TraceEvent, { type: 'tool.started' }> | undefined;
  let countAtCall = 0;
  for await (const event of new TraceReader(folder).events()) {
    if (event.type === 'run.resumed' && event.gap)
      throw new DeskhandError('not_recordable', `This run cannot be saved as a flow: ${event.gap}.`);
    if (event.type === 'run.started' || event.type === 'run.resumed')
      head = { name: event.task, vars: event.vars, checks: event.checks };
    if (event.type === 'tool.started') [call, countAtCall] = [event, recorder.count];
    const value = event.type === 'tool.ended' && event.status === 'ok' && call ? valueFilledBy(call) : undefined;
    if (value !== undefined) recorder.asFill(countAtCall, { value });
    const step = event.type === 'tool.ended' && call && stepForTool(call.name, call.input, event.status === 'ok');
    const own = event.type === 'tool.ended' && event.status === 'ok' && stepFor?.(event.name);
    if (step) recorder.addStep(step);
    if (own) recorder.addStep(own);
    if (event.type === 'approval.asked') reason = event.reason;
    if (event.type === 'action.started') started = event;
    if (event.type === 'context' || event.type === 'action.started') recorder.see(event.context);
    if (event.type === 'action.ended' && event.status === 'ok' && started && isInput(started.action))
      recorder.add(started.action, started.context, { atMs: Date.parse(event.at) });
    const approved = event.type === 'approval' && event.kind === 'approval' && event.decision === 'approved';
    if (approved) recorder.addStep({ kind: 'ask', args: `Approve the next step: ${reason}` });
    else if (event.type === 'control' && event.holder === 'agent') recorder.addTakeover(reason);
    else continue;
    reason = '';
  }
  // A variable that held a password has lost its value.
  const kept = Object.entries(head.vars ?? {}).filter(([, value]) => !value.includes(passwordMark));
  return { ...head, vars: head.vars && Object.fromEntries(kept), steps: recorder.steps() };
}

function unlessEmpty(recording: Recording): Recording {
  if (recording.steps.length > 0) return recording;
  throw new DeskhandError('not_recordable', 'The run did nothing that a flow could repeat.');
}

export async function stepsOfRun(folder: string, options: Options = {}): Promise<Recording> {
  return unlessEmpty(await readSteps(folder, options));
}

/** A run and its follow-ups, oldest first. Each builds on what the earlier ones did, however they ended. */
export async function stepsOfRuns(runs: { folder: string; isDone: boolean }[]): Promise<Recording> {
  let whole: Recording | undefined;
  for (const { folder, isDone } of runs) {
    const own = await readSteps(folder, { goesOn: Boolean(whole?.steps.length) });
    if (whole) whole.steps.push(...own.steps);
    // One that only answered a question is not what the flow is about.
    else if (own.steps.length > 0 || !isDone) whole = own;
  }
  return unlessEmpty(whole ?? { name: '', steps: [] });
}
