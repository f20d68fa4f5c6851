// One run from start to finish: it sets up the loop's parts, and leaves a whole record however the loop ends.
import { messageOf } from '../base/errors.ts';
import { anySignal } from '../base/poll.ts';
import type { Computer } from '../protocol/computer.ts';
import { passwordsOf } from '../protocol/passwords.ts';
import { isTakeover } from '../protocol/takeover.ts';
import type { RunResult, Seam, Setup, TraceEvent } from '../trace/events.ts';
import { takeLease } from '../trace/lease.ts';
import { Trace } from '../trace/trace.ts';
import { Video } from '../trace/video.ts';
import { ActionTracer } from './action-tracer.ts';
import { answerReader, schemaNote } from './answer-schema.ts';
import { Budget, type Limits } from './budget.ts';
import { type EarlierRun, recap, recapToResume } from './earlier.ts';
import { endingOf, RunEnding } from './ending.ts';
import { History } from './history/history.ts';
import { budgetFor } from './history/size.ts';
import { Loop } from './loop.ts';
import type { Model } from './models.ts';
import { secretsNote, systemPromptFor } from './prompt.ts';
import type { HistorySize } from './provider.ts';
import { openConversation } from './providers/index.ts';
import { situationOf, stillToOpen } from './resume/seam.ts';
import type { StoppedRun } from './resume/stopped.ts';
import type { AgentSettings, ModelOptions } from './settings.ts';
import { Space } from './space.ts';
import { Supervision, type SupervisionOptions } from './supervision.ts';
import { toolsFor } from './tools/index.ts';
import type { Tool } from './tools/tool.ts';
import { type Checker, Verifier } from './verifier.ts';

export type RunOptions = Limits &
  SupervisionOptions &
  Omit<AgentSettings, keyof ModelOptions> & {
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
    follows?: EarlierRun;
    /** Only a run that has one stands by itself, and can be resumed. */
    runId?: string;
    setup?: Setup;
    /** The run that this one goes on with, in the same folder. */
    resumes?: StoppedRun;
    seam?: Seam;
    /** What the model should know beside the task. It may quote the screen, so it does not count as a person's words. */
    aside?: string;
    /** In place of the model's own limits on its history. */
    historyBudget?: Partial<HistorySize>;
    /** The caller's own, beside those that the settings give. */
    moreTools?: Tool[];
    /** Runs when the model says that it is done. */
    check?: Checker;
    /** A JSON Schema that the answer must fit. */
    schema?: object;
    /** Once it is done, a new conversation judges its record. `reference` is the folder of a run that shows success. */
    judge?: boolean;
    reference?: string;
    /** Kept in the trace, for a flow that is made from it. */
    forFlow?: { vars?: Record<string, string>; checks?: { file: string; text: string } };
  };

const lastLookMs = 1000;

export class Run {
  readonly people: Supervision;
  readonly #options: RunOptions;
  readonly #trace: Trace;
  readonly #budget: Budget;
  readonly #space: Space;
  readonly #tracer: ActionTracer;
  readonly #verifier: Verifier;
  readonly #signal: AbortSignal;
  readonly #tools: Tool[];
  #finished: History | undefined;
  /** From here on, a message would not reach the model. */
  isEnding = false;

  constructor(computer: Computer, options: RunOptions) {
    this.#options = options;
    this.#trace = new Trace(options.out, options.onEvent, passwordsOf(computer), options.resumes?.written);
    this.#budget = new Budget(options, options.model, options.resumes?.spent);
    this.#space = new Space(computer.size, options.model);
    this.#signal = anySignal([this.#budget.signal, options.signal]);
    this.people = new Supervision({
      ...options,
      computer,
      trace: this.#trace,
      budget: this.#budget,
      signal: this.#signal,
    });
    this.people.said.task.push(options.task, ...((options.resumes?.earlier ?? options.follows)?.said ?? []));
    this.#tracer = new ActionTracer(computer, this.#trace, this.people, this.#signal);
    this.#tracer.count = options.resumes?.spent.actions ?? 0;
    this.#tools = [...toolsFor(options), ...(options.moreTools ?? [])];
    this.#verifier = new Verifier(options.check, this.#trace, this.#signal);
  }

  /** The conversation, once it has ended in an answer and so can be taken up again. */
  get conversation(): History | undefined {
    return this.#finished;
  }

  /** Resolves however the run ends, after its keys are released and its folder is whole. */
  async run(): Promise<RunResult> {
    const { runId, resumes, out } = this.#options;
    const { computer } = this.#tracer;
    const task = await this.people.scrub(this.#options.task);
    await this.#recordStart(task);
    // A resumed run has its lease already. Without one, the trace still lets only one process write to it.
    const lease = runId && !resumes ? await takeLease(out).catch(() => undefined) : undefined;
    try {
      const part = resumes ? 2 + resumes.events.filter(({ type }) => type === 'run.resumed').length : 1;
      const video = this.#options.video ? new Video(computer, this.#trace, part) : undefined;
      this.#budget.startClock();
      const ending = await this.#converse(task).then(
        (answer) => ({ status: 'done' as const, answer }),
        (error: unknown) => ({ ...this.#explain(error), answer: this.#verifier.rejectedAnswer }),
      );
      this.isEnding = true;
      await Promise.allSettled(this.#tools.map(async (tool) => tool.close?.()));
      const warnings = await this.people.guards.stop();
      await computer.release().catch(() => undefined); // A desktop that is gone holds no keys.
      await video?.stop();
      const judging = ending.status === 'done' && this.#options.judge ? await this.#judge(ending.answer) : undefined;
      this.#budget.stopClock();
      const { turns, usage, costUsd } = this.#budget;
      const { status, ...words } = ending;
      const { output, ...checked } = this.#verifier.verdict(status);
      const result: RunResult = {
        version: 1,
        status,
        ...checked,
        ...(output !== undefined && (judging?.status ?? status) === 'done' && { output }),
        ...words,
        ...('reason' in words && { reason: this.#withWhatWaited(words.reason) }),
        ...judging,
        ...(warnings.length > 0 && { warnings }),
        turns,
        actions: this.#tracer.count,
        usage,
        costUsd,
      };
      const isResumable = runId !== undefined && result.status !== 'done';
      const left = isResumable
        ? await computer.query('guards', {}, AbortSignal.timeout(lastLookMs)).catch(() => undefined)
        : undefined;
      return await this.#trace.finish(result, left?.desktop?.inputMark);
    } finally {
      await lease?.[Symbol.asyncDispose]();
    }
  }

  #recordStart(task: string): Promise<void> {
    const { model, follows, runId, resumes, seam, setup, forFlow, maxTurns, maxCostUsd, timeoutMs } = this.#options;
    const { size } = this.#tracer.computer;
    const terms = {
      version: 1 as const,
      task,
      model: model.id,
      size,
      limits: { maxTurns, maxCostUsd, timeoutMs },
      ...forFlow,
      setup,
    };
    if (!resumes || !seam) return this.#trace.record({ type: 'run.started', ...terms, runId, follows: follows?.id });
    return this.#trace.record({ type: 'run.resumed', ...terms, ...seam });
  }

  async #judge(answer: string): Promise<Pick<RunResult, 'status' | 'reason' | 'judged'>> {
    const { model, apiKey, baseUrl, store, out, maxTurns, timeoutMs, reference } = this.#options;
    const { judgeRun } = await import('./judge/of-run.ts');
    return judgeRun(passwordsOf(this.#tracer.computer).hide(answer), reference, {
      model,
      apiKey,
      baseUrl,
      store,
      out,
      maxTurns,
      timeoutMs,
      payer: {
        assertMoneyLeft: () => this.#budget.assertMoneyLeft(),
        // With a line of its own, it still counts if the run is killed before its result.
        charge: (usage) => {
          const costUsd = this.#budget.charge(usage);
          this.#trace.record({ type: 'charge', usage, costUsd }).catch(() => undefined);
          return costUsd;
        },
      },
      signal: this.#signal,
      onProgress: (message) => this.#trace.record({ type: 'notice', message }),
    });
  }

  #explain(error: unknown): { status: RunEnding['status']; reason: string } {
    const cause = endingOf(this.#signal) ?? error;
    return { status: cause instanceof RunEnding ? cause.status : 'error', reason: messageOf(cause) };
  }

  #withWhatWaited(reason: string): string {
    const question = this.people.guards.cutOff;
    if (!question) return reason;
    return question.kind === 'help'
      ? `${reason} It was waiting for a person: ${question.reason}`
      : `${reason} It was waiting for approval to ${question.summary}, which was not done.`;
  }

  async #converse(task: string): Promise<string> {
    this.#tracer.observer.secrets = await this.people.guards.start();
    const { open = [], schema } = this.#options;
    this.#verifier.read = schema && (await answerReader(schema));
    const [history] = await Promise.all([this.#openHistory(), this.#openApps(open)]);
    const loop = new Loop({
      history,
      tracer: this.#tracer,
      space: this.#space,
      people: this.people,
      tools: this.#tools,
      budget: this.#budget,
      verifier: this.#verifier,
      trace: this.#trace,
      signal: this.#signal,
      onAnswer: () => {
        this.isEnding = true;
        this.#finished = history;
      },
    });
    const { words, aside } = this.#opening(task);
    const notes = [...secretsNote(this.#tracer.observer.secrets), ...(schema ? [schemaNote(schema)] : [])];
    const answer = await loop.run([...words, ...notes], aside);
    // An error may have come up since the last action, while the model was writing its answer.
    if (this.#options.judge) await this.#tracer.look();
    return answer;
  }

  #opening(task: string): { words: string[]; aside?: string } {
    const { follows, resumes, seam, setup, aside } = this.#options;
    // At four characters a token, the record takes up to a quarter of the budget.
    const room = this.#historyBudget.tokens;
    if (resumes && seam) return recapToResume(resumes.earlier, room, task, situationOf(resumes, seam, setup?.desktop));
    if (!follows || follows.conversation) return { words: [task], aside };
    const told = recap(follows, room);
    return { ...told, words: [...told.words, task] };
  }

  get #historyBudget(): HistorySize {
    return { ...budgetFor(this.#options.model), ...this.#options.historyBudget };
  }

  async #openHistory(): Promise<History> {
    const { model, apiKey, baseUrl, follows, route, store = true } = this.#options;
    if (follows?.conversation instanceof History) return follows.conversation;
    const budget = this.#historyBudget;
    const { pictureSize } = this.#space;
    const options = {
      model: model.id,
      apiKey,
      baseUrl,
      system: systemPromptFor(route),
      tools: this.#tools.map(({ spec }) => spec),
      computer: route !== 'code',
      browser: route === 'browser',
      hosting: model.hosting,
      coordinates: model.coordinates,
      effort: model.effort,
      store,
      budget,
      pictureSize,
    };
    const open = openConversation.bind(undefined, model.provider, options);
    return new History(follows?.conversation ?? (await open()), open, budget);
  }

  async #openApps(commands: string[][]): Promise<void> {
    const { resumes, seam } = this.#options;
    if (resumes && seam && commands.length > 0) {
      await this.people.observe();
      const { windows } = await this.#tracer.computer.query('context', { points: [] }, this.#signal);
      commands = stillToOpen(resumes, seam, commands, windows);
    }
    for (const command of commands) {
      await this.people.observe();
      const { error } = await this.#tracer.act({ type: 'open', command });
      if (error && !isTakeover(error.code)) throw new RunEnding('error', error.message);
    }
  }
}
