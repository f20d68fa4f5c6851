// Runs the calls of one reply, in order, up to the first that fails, and says what became of each.
import { messageOf } from '../base/errors.ts';
import { type Action, describeAction, isInput, parseAction } from '../protocol/actions.ts';
import type { Picture, ScreenState } from '../protocol/computer.ts';
import { overtaken } from '../protocol/consent.ts';
import type { SentAction } from '../protocol/relayed.ts';
import { unlessTakeover } from '../protocol/takeover.ts';
import type { Trace } from '../trace/trace.ts';
import type { ActionTracer } from './action-tracer.ts';
import type { Call, Operation, Outcome } from './provider.ts';
import { activeUrl } from './providers/tabs.ts';
import type { Space } from './space.ts';
import type { Supervision } from './supervision.ts';
import { callTool } from './tools/call.ts';
import type { Tool, ToolResult } from './tools/tool.ts';

type Parts = {
  tracer: ActionTracer;
  space: Space;
  people: Supervision;
  tools: Tool[];
  trace: Trace;
  signal: AbortSignal;
  notice(message: string): Promise<void>;
};

type StepResult = ToolResult & { picture?: Picture };

const screenNotes: Record<ScreenState, string[]> = {
  changed: [],
  unchanged: ['The screen did not change after these actions.'],
  busy: ['The screen is still changing, or the app is not answering. Wait and look again if you need it to finish.'],
};

/** The step's action in screen pixels, if it has a valid one. */
export function screenAction(step: Operation, space: Space): Action | undefined {
  try {
    return step.kind === 'action' ? parseAction(space.actionToScreen(step.action)) : undefined;
  } catch {
    return undefined; // It fails with its own message when its turn comes.
  }
}

/** Outcomes for a reply of which nothing is run. The first one carries the reason. */
export function notRun(calls: Call[], reason: string): Outcome[] {
  return calls.map((_, index) => (index === 0 ? { status: 'failed', text: `Not executed: ${reason}` } : skipped));
}

const skipped: Outcome = { status: 'skipped', text: 'Not executed: an earlier action in this turn failed.' };

export class Turn {
  readonly #parts: Parts;
  readonly #calls: Call[];
  readonly #lastInput: Operation | undefined;
  #screen: ScreenState | undefined;

  constructor(calls: Call[], parts: Parts) {
    this.#parts = parts;
    this.#calls = calls;
    this.#lastInput = calls
      .flatMap(({ steps }) => steps)
      .findLast((step) => step.kind === 'action' && isInput(step.action));
  }

  async run(): Promise<{ outcomes: Outcome[]; notes: string[] }> {
    const outcomes: Outcome[] = [];
    let ok = true;
    for (const call of this.#calls) {
      const outcome: Outcome = ok ? await this.#runCall(call) : skipped;
      ok = outcome.status === 'ok';
      const url = ok && !outcome.browser && call !== this.#calls.at(-1) ? await this.#url() : undefined;
      outcomes.push(url === undefined ? outcome : { ...outcome, url });
    }
    // The gate does this for its own failures. A step can also fail before it gets there.
    if (!ok) await this.#parts.tracer.computer.release();
    return { outcomes, notes: this.#screen ? screenNotes[this.#screen] : [] };
  }

  async #url(): Promise<string | undefined> {
    const { tools, tracer, signal } = this.#parts;
    if (!tools.some(({ spec }) => spec.browserMember)) return undefined;
    const state = await tracer.computer.query('tabs', {}, signal).catch(unlessTakeover);
    return state && (activeUrl(state.tabs) ?? '');
  }

  async #runCall({ steps, confirmation, shownAs }: Call): Promise<Outcome> {
    const { space, people } = this.#parts;
    const actions = shownAs ?? steps.flatMap((step) => screenAction(step, space) ?? []);
    const decision =
      confirmation === undefined || people.hasNews ? undefined : await people.confirm(confirmation, actions);
    if (confirmation !== undefined && !decision) return { status: 'failed', text: `Not executed: ${overtaken}` };
    // The vendor hears of a person's yes even when it came too late, as it may refuse to go on without one.
    const approval = decision ? { approved: true } : {};
    // After a pause, the screen may no longer be the one that the yes was about.
    if (decision === 'stale' || (decision && people.paused)) {
      const text =
        'Not executed: the screen changed while a person was being asked. Look at the new one and aim again.';
      return { status: 'failed', text, ...approval };
    }
    let last: StepResult = {};
    for (const [index, step] of steps.entries()) {
      last = await this.#runStep(step);
      if (last.error !== undefined)
        return {
          status: 'failed',
          text: explainFailure(steps, index, last.error),
          code: last.code,
          pictures: last.pictures,
          ...approval,
        };
    }
    return {
      status: 'ok',
      text: last.text || 'OK',
      picture: last.picture,
      pictures: last.pictures,
      browser: last.browser,
      ...approval,
    };
  }

  async #runStep(step: Operation): Promise<StepResult> {
    const { space } = this.#parts;
    if (await this.#isOvertaken()) return { error: `Not executed: ${overtaken}` };
    if (step.kind === 'tool') return this.#runTool(step);
    let action: Action;
    try {
      if (step.kind === 'invalid') throw new Error(step.message);
      action = parseAction(space.actionToScreen(step.action));
    } catch (error) {
      await this.#parts.notice(`Refused the model's call: ${messageOf(error)}`);
      return { error: messageOf(error) };
    }
    // The extra wait for a late change is worth it only if the model would otherwise see none.
    const patient = step === this.#lastInput && this.#screen !== 'changed';
    const { status, error, cursor, screenshot } = await this.#act(action, patient);
    if (status !== 'ok') return { error: error?.message ?? 'The action failed.' };
    const pointer = cursor && space.pointToModel(cursor);
    return {
      text: pointer && `X=${pointer.x},Y=${pointer.y}`,
      picture: screenshot && (await space.pictureToModel(screenshot)),
    };
  }

  async #isOvertaken(): Promise<boolean> {
    const { people } = this.#parts;
    await people.untilResumed();
    await people.guards.catchUp();
    return people.hasNews;
  }

  async #act(action: Action, patient = false): Promise<SentAction> {
    const done = await this.#parts.tracer.act(action, patient);
    const { status, screen } = done;
    if (status === 'ok' && (isInput(action) || (action.type === 'wait' && (this.#screen || screen === 'busy')))) {
      this.#screen = screen === 'unchanged' && this.#screen && this.#screen !== 'unchanged' ? 'changed' : screen;
    }
    return done;
  }

  async #runTool(step: Extract<Operation, { kind: 'tool' }>): Promise<StepResult> {
    const { name, input } = step;
    const { tracer, space, people, signal, tools, trace } = this.#parts;
    const tool = tools.find(({ spec }) => spec.name === name);
    if (!tool) return { error: `There is no function named ${JSON.stringify(name)}.` };
    // Only input meets the gate, which would notice a takeover that has come and gone.
    await people.observe();
    if (people.hasNews) return { error: `Not executed: ${overtaken}` };
    const act = async (action: Action): Promise<SentAction> =>
      (await this.#isOvertaken())
        ? { status: 'failed', error: { code: 'overtaken', message: `Not executed: ${overtaken}` }, screen: 'unchanged' }
        : this.#act(action);
    const steps = this.#calls.flatMap((call) => call.steps);
    const following = steps[steps.indexOf(step) + 1];
    const next = following?.kind === 'tool' ? following.name : undefined;
    const context = { computer: tracer.computer, epoch: tracer.seen?.epoch, space, people, signal, next, act };
    return callTool(tool, input, context, trace);
  }
}

function explainFailure(steps: Operation[], failed: number, error: string): string {
  if (steps.length === 1) return error;
  const lines = steps.map((step, index) => {
    const name = step.kind === 'action' ? describeAction(step.action) : 'an invalid action';
    const fate = index < failed ? 'ran' : index === failed ? `failed: ${error}` : 'was skipped';
    return `Action ${index + 1} (${name}) ${fate}`;
  });
  return lines.join('\n');
}
