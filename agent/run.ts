// The loop: ask the model, do what it says, show it the result, until it has an answer or a limit is reached.
import { targetOf } from '../desktop/actions.ts';
import type { Computer, Observation, Picture } from '../desktop/computer.ts';
import { isTakeover } from '../desktop/control.ts';
import { messageOf } from '../desktop/errors.ts';
import { hasShifted } from '../desktop/shift.ts';
import type { RunResult, TraceEvent } from '../trace/events.ts';
import { Trace } from '../trace/trace.ts';
import { Video } from '../trace/video.ts';
import { Budget, type Limits } from './budget.ts';
import type { Driving, ModelOptions } from './driving.ts';
import { RunEnding } from './ending.ts';
import { Hands } from './hands.ts';
import type { Model } from './models.ts';
import { secretsNote, systemPrompt } from './prompt.ts';
import type { Call, Conversation, Feedback, Reply } from './provider.ts';
import { openConversation } from './providers/index.ts';
import { sendWithRetries } from './retry.ts';
import { Space } from './space.ts';
import { StuckWatch, stuckWarning } from './stuck.ts';
import { Supervision, type SupervisionOptions } from './supervision.ts';
import { toolsFor } from './tools/index.ts';
import type { Tool } from './tools/tool.ts';
import { notRun, overtaken, screenAction, Turn } from './turn.ts';
import { type Checker, Verifier } from './verifier.ts';

export type RunOptions = Limits &
  SupervisionOptions &
  Omit<Driving, keyof ModelOptions> & {
    task: string;
    model: Model;
    apiKey: string;
    baseUrl?: string;
    /** The run's folder. */
    out: string;
    /** Apps to open before the first turn. */
    open?: string[][];
    /** Record video.mp4 in the run's folder. */
    video?: boolean;
    signal?: AbortSignal;
    onEvent?: (event: TraceEvent) => void;
    follows?: Earlier;
    /** Runs when the model says that it is done. */
    check?: Checker;
    /** Kept in the trace, for a flow that is made from it. */
    forFlow?: { vars?: Record<string, string>; checks?: { file: string; text: string } };
  };

/** A run that this one follows up. With its conversation the model goes on where it stopped; without, it gets a recap. */
export type Earlier = { id: string; task: string; outcome: string; conversation?: Conversation };

function recap({ task, outcome }: Earlier): string {
  return `Earlier, on this desktop, you were asked: ${task}\nThat ended with: ${outcome}\nThe person now says:`;
}

const maxEmptyReplies = 4;
/** Something that changes slowly but for ever, such as a carousel, must not keep the model from acting at all. */
const maxSkipsInARow = 2;

export class Run {
  readonly people: Supervision;
  readonly #options: RunOptions;
  readonly #trace: Trace;
  readonly #budget: Budget;
  readonly #space: Space;
  readonly #hands: Hands;
  readonly #verifier: Verifier;
  readonly #signal: AbortSignal;
  readonly #tools: Tool[];
  readonly #stuck = new StuckWatch();
  #finished: Conversation | undefined;
  #skipsInARow = 0;
  /** From here on, a message would not reach the model. */
  isEnding = false;

  constructor(computer: Computer, options: RunOptions) {
    this.#options = options;
    this.#trace = new Trace(options.out, options.onEvent);
    this.#budget = new Budget(options, options.model);
    this.#space = new Space(computer.size, options.model);
    this.#signal = AbortSignal.any([this.#budget.signal, ...(options.signal ? [options.signal] : [])]);
    this.people = new Supervision({
      ...options,
      computer,
      trace: this.#trace,
      budget: this.#budget,
      signal: this.#signal,
    });
    this.people.said.task.push(options.task, ...(options.follows ? [options.follows.task] : []));
    this.#hands = new Hands(computer, this.#trace, this.people, this.#signal);
    this.#tools = toolsFor(options);
    this.#verifier = new Verifier(options.check, this.#trace, this.#signal);
  }

  /** The conversation, once it has ended in an answer and so can be taken up again. */
  get conversation(): Conversation | undefined {
    return this.#finished;
  }

  /** Resolves however the run ends, after its keys are released and its folder is whole. */
  async run(): Promise<RunResult> {
    const { model, follows } = this.#options;
    const { computer } = this.#hands;
    const task = await this.people.scrub(this.#options.task);
    await this.#trace.record({
      type: 'run.started',
      version: 1,
      task,
      model: model.id,
      size: computer.size,
      follows: follows?.id,
      ...this.#options.forFlow,
    });
    const video = this.#options.video ? new Video(computer, this.#trace) : undefined;
    this.#budget.startClock();
    const ending = await this.#converse(task).then(
      (answer) => ({ status: 'done' as const, answer }),
      (error: unknown) => ({ ...this.#explain(error), answer: this.#verifier.rejectedAnswer }),
    );
    this.isEnding = true;
    await Promise.allSettled(this.#tools.map(async (tool) => tool.close?.()));
    const warnings = await this.people.guards.stop();
    this.#budget.stopClock();
    await computer.release().catch(() => undefined); // A desktop that is gone holds no keys.
    await video?.stop();
    const { turns, usage, costUsd } = this.#budget;
    const { status, ...words } = ending;
    const result: RunResult = {
      version: 1,
      status,
      ...this.#verifier.verdict(status),
      ...words,
      ...(warnings.length > 0 && { warnings }),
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

  async #converse(task: string): Promise<string> {
    this.#hands.secrets = await this.people.guards.start();
    const { follows, open = [] } = this.#options;
    const [conversation] = await Promise.all([this.#openConversation(), this.#openApps(open)]);
    const say = async (...texts: string[]): Promise<void> => {
      const picture = await this.#show();
      conversation.say([...texts, ...this.people.takeNews()].join('\n\n'), picture);
    };
    await say(...(follows && !follows.conversation ? [recap(follows)] : []), task, ...secretsNote(this.#hands.secrets));
    for (let empty = 0; ; ) {
      const reply = await this.#ask(conversation);
      if (reply.kind === 'refused') throw new RunEnding('failed', `The model refused: ${reply.text}`);
      empty = reply.kind === 'again' ? empty + 1 : 0;
      if (empty > maxEmptyReplies) {
        throw new RunEnding('limit', `The model sent ${empty} replies in a row with nothing to run.`);
      }
      if (reply.kind === 'again') continue;
      const now = await this.people.observe();
      if (reply.kind === 'calls') {
        conversation.answer(await this.#feedback(reply.calls, await this.#runCalls(reply.calls, now)));
      } else if (this.people.hasNews) await say();
      else {
        await this.#hands.finish();
        const complaint = await this.#verifier.judge(reply.text);
        if (complaint || this.people.hasNews) await say(...(complaint ? [complaint] : []));
        else {
          this.isEnding = true;
          this.#finished = conversation;
          return reply.text;
        }
      }
    }
  }

  async #openConversation(): Promise<Conversation> {
    const { model, apiKey, baseUrl, follows, route, store = true } = this.#options;
    const { pictureSize } = this.#space;
    const options = {
      model: model.id,
      apiKey,
      baseUrl,
      system: systemPrompt,
      tools: this.#tools.map(({ spec }) => spec),
      computer: route !== 'code',
      coordinates: model.coordinates,
      effort: model.effort,
      store,
      pictureSize,
    };
    return follows?.conversation ?? openConversation(model.provider, options);
  }

  async #openApps(commands: string[][]): Promise<void> {
    for (const command of commands) {
      await this.people.observe();
      const { error } = await this.#hands.act({ type: 'open', command });
      if (error && !isTakeover(error.code)) throw new RunEnding('error', error.message);
    }
  }

  async #show(): Promise<Picture> {
    return this.#space.pictureToModel((await this.#hands.look()).picture);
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

  async #runCalls(calls: Call[], now: Observation): ReturnType<Turn['run']> {
    if (this.people.hasNews) {
      await this.#notice('Dropped the actions that the model had planned before a person stepped in.');
      return { outcomes: notRun(calls, overtaken), notes: [] };
    }
    const stale = this.#skipsInARow < maxSkipsInARow && (await this.#isStale(calls, now));
    this.#skipsInARow = stale ? this.#skipsInARow + 1 : 0;
    if (stale) {
      await this.#notice('Skipped the turn: the screen changed around its target while the model was thinking.');
      const reason = 'the screen changed around the target since your screenshot. Look at the new one and aim again.';
      return { outcomes: notRun(calls, reason), notes: [] };
    }
    return new Turn(calls, {
      hands: this.#hands,
      space: this.#space,
      people: this.people,
      tools: this.#tools,
      trace: this.#trace,
      signal: this.#signal,
      notice: (message) => this.#notice(message),
    }).run();
  }

  /** Looks at what came of a turn, and tells a model that is getting nowhere. */
  async #feedback(calls: Call[], { outcomes, notes }: Pick<Feedback, 'outcomes' | 'notes'>): Promise<Feedback> {
    let screen = await this.#hands.look();
    const verdict = this.people.hasNews ? 'fine' : await this.#stuck.judge(calls, outcomes, screen);
    const advice = verdict === 'fine' ? [] : [verdict === 'warn' ? stuckWarning : await this.people.callForRescue()];
    if (verdict === 'warn') await this.#notice('Told the model that it is repeating itself.');
    if (verdict === 'stuck') screen = await this.#hands.look();
    const picture = await this.#space.pictureToModel(screen.picture);
    return { outcomes, notes: [...notes, ...advice, ...this.people.takeNews()], picture };
  }

  /** Whether the first spot aimed at looks different now. A model that waits first expects that, and is let be. */
  async #isStale(calls: Call[], now: Observation): Promise<boolean> {
    const first = calls
      .flatMap(({ steps }) => steps)
      .flatMap((step) => screenAction(step, this.#space) ?? [])
      .find((action) => action.type === 'wait' || targetOf(action));
    const target = first && targetOf(first);
    const { seen } = this.#hands;
    return target !== undefined && seen !== undefined && hasShifted(seen, now, target);
  }

  #notice(message: string): Promise<void> {
    return this.#trace.record({ type: 'notice', message });
  }
}
