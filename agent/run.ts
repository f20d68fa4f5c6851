// The loop: ask the model, do what it says, show it the result, until it has an answer or a limit is reached.
import { type Action, targetOf } from '../desktop/actions.ts';
import type { Computer, Observation, Picture } from '../desktop/computer.ts';
import { describeAction } from '../desktop/describe.ts';
import { messageOf } from '../desktop/errors.ts';
import { hasShifted } from '../desktop/shift.ts';
import type { RunResult, TraceEvent } from '../trace/events.ts';
import { Trace } from '../trace/trace.ts';
import { Budget, type Limits } from './budget.ts';
import { RunEnding } from './ending.ts';
import { Hands } from './hands.ts';
import type { Model } from './models.ts';
import { giveUpTool, systemPrompt } from './prompt.ts';
import type { Call, Conversation, Reply } from './provider.ts';
import { openConversation } from './providers/index.ts';
import { sendWithRetries } from './retry.ts';
import { Space } from './space.ts';
import { notRun, screenAction, Turn } from './turn.ts';

export type RunOptions = Limits & {
  task: string;
  model: Model;
  apiKey: string;
  baseUrl?: string;
  /** The run's folder. */
  out: string;
  /** Apps to open before the first turn. */
  open?: string[][];
  signal?: AbortSignal;
  onEvent?: (event: TraceEvent) => void;
  /** Asks a person. Without it, or when it gives no answer, a run that needs one ends as `blocked`. */
  confirm?: (request: { reason: string; summary: string }, signal: AbortSignal) => Promise<boolean | undefined>;
};

const maxEmptyReplies = 4;
/** Something that changes slowly but for ever, such as a carousel, must not keep the model from acting at all. */
const maxSkipsInARow = 2;

/** A person who is asked to agree must see all of the text, not just its start. */
function describeInFull(action: Action): string {
  return action.type === 'type' && action.text ? `type ${JSON.stringify(action.text)}` : describeAction(action);
}

export class Run {
  readonly #options: RunOptions;
  readonly #trace: Trace;
  readonly #budget: Budget;
  readonly #space: Space;
  readonly #hands: Hands;
  readonly #signal: AbortSignal;
  /** The screen as the model last saw it. */
  #seen: Observation | undefined;
  #skipsInARow = 0;

  constructor(computer: Computer, options: RunOptions) {
    this.#options = options;
    this.#trace = new Trace(options.out, options.onEvent);
    this.#budget = new Budget(options, options.model);
    this.#space = new Space(computer.size, options.model);
    this.#signal = AbortSignal.any([this.#budget.signal, ...(options.signal ? [options.signal] : [])]);
    this.#hands = new Hands(computer, this.#trace, this.#signal);
  }

  /** Resolves however the run ends, after its keys are released and its folder is whole. */
  async run(): Promise<RunResult> {
    const { task, model } = this.#options;
    const { computer } = this.#hands;
    await this.#trace.record({ type: 'run.started', version: 1, task, model: model.id, size: computer.size });
    this.#budget.startClock();
    const ending = await this.#converse().then(
      (answer) => ({ status: 'done' as const, answer }),
      (error: unknown) => ({ ...this.#explain(error), answer: null }),
    );
    this.#budget.stopClock();
    await computer.release().catch(() => undefined); // A desktop that is gone holds no keys.
    const { turns, usage, costUsd } = this.#budget;
    const { status, ...words } = ending;
    const result: RunResult = {
      version: 1,
      status,
      verified: null,
      ...words,
      turns,
      actions: this.#hands.count,
      usage,
      costUsd,
    };
    await this.#trace.finish(result);
    return result;
  }

  #explain(error: unknown): { status: RunEnding['status']; reason: string } {
    const cause: unknown = this.#signal.aborted ? this.#signal.reason : error;
    if (cause instanceof RunEnding) return { status: cause.status, reason: cause.message };
    if (this.#signal.aborted) return { status: 'cancelled', reason: 'The run was interrupted.' };
    return { status: 'error', reason: messageOf(error) };
  }

  async #converse(): Promise<string> {
    const { task, model, apiKey, baseUrl, open = [] } = this.#options;
    const [conversation] = await Promise.all([
      openConversation(model.provider, {
        model: model.id,
        apiKey,
        baseUrl,
        system: systemPrompt,
        tools: [giveUpTool],
        pictureSize: this.#space.pictureSize,
      }),
      this.#openApps(open),
    ]);
    conversation.say(task, await this.#show());
    for (let empty = 0; ; ) {
      const reply = await this.#ask(conversation);
      if (reply.kind === 'final') return reply.text;
      if (reply.kind === 'refused') throw new RunEnding('failed', `The model refused: ${reply.text}`);
      empty = reply.kind === 'again' ? empty + 1 : 0;
      if (empty > maxEmptyReplies)
        throw new RunEnding('limit', `The model sent ${empty} replies in a row with nothing to run.`);
      if (reply.kind === 'again') continue;
      const { outcomes, notes } = await this.#runCalls(reply.calls);
      conversation.answer({ outcomes, notes, picture: await this.#show() });
    }
  }

  async #openApps(commands: string[][]): Promise<void> {
    for (const command of commands) {
      const { error } = await this.#hands.act({ type: 'open', command });
      if (error) throw new RunEnding('error', error.message);
    }
  }

  async #show(): Promise<Picture> {
    this.#seen = await this.#hands.look();
    return this.#space.pictureToModel(this.#seen.picture);
  }

  async #ask(conversation: Conversation): Promise<Reply> {
    this.#signal.throwIfAborted();
    this.#budget.assertAnotherTurn();
    const start = performance.now();
    const reply = await sendWithRetries(conversation, this.#signal, (message) => this.#notice(message));
    const { text, reasoning, usage } = reply;
    const costUsd = this.#budget.spend(usage);
    const durationMs = Math.round(performance.now() - start);
    await this.#trace.record({ type: 'turn', turn: this.#budget.turns, text, reasoning, usage, costUsd, durationMs });
    for (const warning of reply.warnings) await this.#notice(warning);
    return reply;
  }

  async #runCalls(calls: Call[]): ReturnType<Turn['run']> {
    const stale = this.#skipsInARow < maxSkipsInARow && (await this.#isStale(calls));
    this.#skipsInARow = stale ? this.#skipsInARow + 1 : 0;
    if (stale) {
      await this.#notice('Skipped the turn: the screen changed around its target while the model was thinking.');
      const reason = 'the screen changed around the target since your screenshot. Look at the new one and aim again.';
      return { outcomes: notRun(calls, reason), notes: [] };
    }
    return new Turn(calls, {
      hands: this.#hands,
      space: this.#space,
      confirm: (reason, actions) => this.#confirm(reason, actions),
      notice: (message) => this.#notice(message),
    }).run();
  }

  /** Whether the first spot aimed at looks different now. A model that waits first expects that, and is let be. */
  async #isStale(calls: Call[]): Promise<boolean> {
    const first = calls
      .flatMap(({ steps }) => steps)
      .flatMap((step) => screenAction(step, this.#space) ?? [])
      .find((action) => action.type === 'wait' || targetOf(action));
    const target = first && targetOf(first);
    if (!target || !this.#seen) return false;
    return hasShifted(this.#seen, await this.#hands.computer.observe(), target);
  }

  async #confirm(reason: string, actions: Action[]): Promise<void> {
    const summary = actions.map(describeInFull).join(', then ') || 'carry on';
    const { confirm } = this.#options;
    const agreed = confirm && (await this.#budget.offTheClock(() => confirm({ reason, summary }, this.#signal)));
    const decision = agreed ? 'approved' : agreed === false ? 'denied' : 'unanswered';
    await this.#trace.record({ type: 'approval', reason, summary, decision });
    if (agreed) return;
    throw new RunEnding(
      'blocked',
      `A person must agree to "${summary}" (${reason}), and ${agreed === false ? 'said no' : 'nobody did'}.`,
    );
  }

  #notice(message: string): Promise<void> {
    return this.#trace.record({ type: 'notice', message });
  }
}
