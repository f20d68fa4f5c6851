// Makes a flow's steps from a run's trace.
import { DeskhandError } from '../../desktop/errors.ts';
import type { Context } from '../../desktop/find/context.ts';
import { passwordMark } from '../../desktop/passwords.ts';
import type { TraceEvent } from '../../trace/events.ts';
import { TraceReader } from '../../trace/reader.ts';
import { appWindows, distil, type Step } from './distil.ts';
import { type Observed, toMoves } from './moves.ts';
import { withoutRepeatedPasswords } from './passwords.ts';
import { ProgramSteps } from './programs.ts';
import type { Recording } from './write.ts';

/** What a person did during a takeover is not recorded, so the flow asks for a person at that point. */
async function readSteps(folder: string, goesOn: boolean): Promise<Recording> {
  const steps: Step[] = [];
  let head: Omit<Recording, 'steps'> = { name: '' };
  let reason = '';
  let observed: Observed[] = [];
  let started: Extract<TraceEvent, { type: 'action.started' }> | undefined;
  let last: Context | undefined;
  let unopened = goesOn ? new Set<number>() : undefined;
  let programs = new ProgramSteps(undefined);
  let call: Extract<TraceEvent, { type: 'tool.started' }> | undefined;
  /** Steps for commands. They wait for the next context, which shows what came of the action before them. */
  const waiting: Step[] = [];
  const flush = (): void => {
    // If nothing was noted after the last action, what came of it is not known.
    const after = last && last === observed.at(-1)?.before ? { ...last, watched: undefined } : last;
    if (after) steps.push(...distil(toMoves(observed, after), true, unopened));
    steps.push(...waiting.splice(0));
    observed = [];
  };
  for await (const event of new TraceReader(folder).events()) {
    if (event.type === 'run.started') head = { name: event.task, vars: event.vars, checks: event.checks };
    if (event.type === 'run.started' && !goesOn) programs = new ProgramSteps(event.vars ?? {});
    if (event.type === 'tool.started') call = event;
    if (event.type === 'tool.ended' && call) waiting.push(...programs.of(call, event));
    if (event.type === 'approval.asked') reason = event.reason;
    if (event.type === 'action.started') started = event;
    if ((event.type === 'context' || event.type === 'action.started') && event.context) {
      last = event.context;
      // A person or a command may have opened what is open by now.
      unopened ??= appWindows(steps.length > 0 || programs.startedJobs ? undefined : last);
      if (waiting.length > 0) flush();
    }
    if (event.type === 'action.ended' && event.status === 'ok' && started) {
      const { action, context } = started;
      if (context)
        observed.push({
          action: 'path' in action || !context.at ? action : { ...context.at, ...action },
          before: context,
        });
      else if (!['wait', 'screenshot', 'cursor'].includes(action.type)) {
        throw new DeskhandError(
          'not_recordable',
          `What action ${started.id} aimed at is not known, so the run cannot be saved as a flow.`,
        );
      }
    }
    const approved = event.type === 'approval' && event.kind === 'approval' && event.decision === 'approved';
    if (approved || (event.type === 'control' && event.holder === 'agent')) {
      flush();
      steps.push({
        kind: 'ask',
        args: approved ? `Approve the next step: ${reason}` : reason || 'Do by hand what you did here, then hand back.',
      });
      reason = '';
    }
  }
  flush();
  // A variable that held a password has lost its value.
  const kept = Object.entries(head.vars ?? {}).filter(([, value]) => !value.includes(passwordMark));
  return { ...head, vars: head.vars && Object.fromEntries(kept), steps: withoutRepeatedPasswords(steps) };
}

function unlessEmpty(recording: Recording): Recording {
  if (recording.steps.length > 0) return recording;
  throw new DeskhandError('not_recordable', 'The run did nothing that a flow could repeat.');
}

export async function stepsOfRun(folder: string, { goesOn = false } = {}): Promise<Recording> {
  return unlessEmpty(await readSteps(folder, goesOn));
}

/** A run and its follow-ups, oldest first. Each builds on what the earlier ones did, however they ended. */
export async function stepsOfRuns(runs: { folder: string; isDone: boolean }[]): Promise<Recording> {
  let whole: Recording | undefined;
  for (const { folder, isDone } of runs) {
    const own = await readSteps(folder, Boolean(whole?.steps.length));
    if (whole) whole.steps.push(...own.steps);
    // One that only answered a question is not what the flow is about.
    else if (own.steps.length > 0 || !isDone) whole = own;
  }
  return unlessEmpty(whole ?? { name: '', steps: [] });
}
