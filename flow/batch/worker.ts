// Who enters each row of a batch: the model the first, the flow the others, and the model whatever the flow cannot finish.
import type { Limits } from '../../agent/budget.ts';
import { taskWith } from '../../agent/task.ts';
import { messageOf } from '../../base/errors.ts';
import type { StepContext } from '../context.ts';
import { isRowsOwn, type RowAttempt } from '../data/clerk.ts';
import type { RowWorker } from '../data/entry.ts';
import type { Step } from '../parse.ts';
import { type Failure, statusOf } from '../results.ts';
import { isMove } from './align.ts';
import { finishingTask, firstRowTask, recordOf } from './briefing.ts';
import {
  type Begun,
  gainsOf,
  commitsTwice,
  isDoubled,
  stepsRun,
  holdingAmong,
  repeatsCommit,
  type Standing,
  standingOf,
  storedAgain,
} from './finishing.ts';
import type { Surprise } from './join.ts';
import { Learner, type Listener, withDoubt } from './learner.ts';
import { assertNewEvidence, type Job, type ModelSettings, workOnRow } from './model.ts';
import type { SavedFlow } from './saved-flow.ts';
import { look, UsualWords } from './signs.ts';
import { sketchOf } from './sketch.ts';
import { type RowKind, Spending } from './spending.ts';
import { type BatchTask, checksIn } from './task.ts';

export type BatchOptions = Pick<ModelSettings, 'video' | 'onEvent'> &
  Listener & {
    /** For all rows together. */
    limits: Limits;
    /** The model is about to work on a row. With a `failure`, it is to finish it. */
    onModel(row: string, failure?: Failure): void;
  };

/** Who has worked on a row. `record` is the folder of the model's run, if that has ended as done. */
export type Work = { by: RowKind; record?: string };

const storedTwice =
  'The step that stores a row was done twice, and a check finds its text twice. Check whether the app has the first row twice.';

export class BatchWorker implements RowWorker {
  readonly spending: Spending;
  readonly learner: Learner;
  /** For each row of this run, by its number. */
  readonly work = new Map<number, Work>();
  readonly #task: BatchTask;
  readonly #saved: SavedFlow;
  readonly #options: BatchOptions & ModelSettings;
  readonly #usual = new UsualWords();
  /** How many finds a row that is stored once adds to each check. */
  #usualGains: number[] | undefined;

  constructor(task: BatchTask, saved: SavedFlow, options: BatchOptions) {
    this.spending = new Spending(options.limits);
    this.learner = new Learner(task, saved, options);
    this.#task = task;
    this.#saved = saved;
    this.#options = { ...options, spending: this.spending, secrets: task.secrets };
  }

  assertReady(): void {
    const stop = this.learner.stop ?? this.spending.lack({ needsModel: !this.#saved.exists });
    if (stop) throw stop;
  }

  async enter(attempt: RowAttempt): Promise<boolean> {
    const { number } = attempt.row;
    this.work.set(number, { by: this.#saved.exists ? 'flow' : 'first' });
    try {
      return await (this.#saved.exists ? this.#byFlow(attempt) : this.#first(attempt));
    } finally {
      this.spending.kinds[this.work.get(number)?.by ?? 'flow'].rows++;
    }
  }

  get #checks(): Step[] {
    return checksIn(this.#saved.flow, this.#task);
  }

  #valuesOf({ values }: RowAttempt): Record<string, string> {
    return { ...this.#task.given, ...Object.fromEntries(values) };
  }

  #taskOf(attempt: RowAttempt): string {
    return taskWith(this.#task.text, this.#valuesOf(attempt));
  }

  async #byModel(attempt: RowAttempt, job: Omit<Job, 'title' | 'checks'>): Promise<string | undefined> {
    const record = await workOnRow(attempt, { ...job, title: this.#task.text, checks: this.#checks }, this.#options);
    this.work.set(attempt.row.number, { by: job.kind, record });
    return record;
  }

  async #first(attempt: RowAttempt): Promise<boolean> {
    const { file, open, checks, expect } = this.#task;
    const [name, vars] = [this.#taskOf(attempt), this.#valuesOf(attempt)];
    this.#options.onModel(attempt.row.id);
    const folder = await this.#byModel(attempt, { kind: 'first', task: firstRowTask(name) });
    if (folder === undefined) return false;
    await this.learner.fromFirstRow(async () => {
      this.#usualGains = await gainsOf(attempt, this.#checks);
      const sketch = await sketchOf(folder, { name, vars, file, open, checks: { file: expect, text: checks.text } });
      const scenes = sketch.recorded.flatMap(({ scene }) => (scene ? [scene.before, scene.after] : []));
      this.#usual.add(scenes, vars);
      const mayBeTwice = commitsTwice(sketch.flow.steps) && isDoubled(this.#checks, this.#usualGains, undefined, true);
      return mayBeTwice ? { ...sketch, draft: withDoubt(sketch.draft, storedTwice) } : sketch;
    }, attempt.values);
    return true;
  }

  async #byFlow(attempt: RowAttempt): Promise<boolean> {
    const { run, variables, commitment } = attempt;
    const { flow } = this.#saved;
    const kept = run.result.steps.length;
    const begun: Begun = { start: await look(run.context), done: [] };
    // A resumed batch has no recording to learn them from.
    const scenes = this.#usual.isKnown ? undefined : [begun.start];
    const hasPassed = await commitment.follow((watching) => {
      const beforeStep = async (step: Step, context: StepContext): Promise<void> => {
        begun.requests = context.requests;
        if (scenes && isMove(step)) scenes.push(await look(context));
        await watching.beforeStep?.(step, context);
      };
      return run.run(flow.steps, { variables, secrets: flow.secrets, ...watching, beforeStep });
    });
    const done = run.result.steps.slice(kept);
    if (!hasPassed) return this.#finish(attempt, { ...begun, done });
    this.learner.noteRowByFlow();
    return run.attempt(['steps'], async () => {
      assertNewEvidence(attempt, this.#checks);
      const steps = stepsRun(done, flow);
      if (commitsTwice(steps) && this.#usualGains) await this.#assertStoredOnce(attempt, steps);
      this.#usualGains ??= await gainsOf(attempt, this.#checks);
      if (scenes) this.#usual.add([...scenes, await look(run.context)], this.#valuesOf(attempt));
    });
  }

  async #finish(attempt: RowAttempt, begun: Begun): Promise<boolean> {
    const { run, row, variables } = attempt;
    const failure = run.failures.cause;
    // A person's no, or a guard's, is nothing for a model to get round.
    if (!failure || !isRowsOwn(failure) || statusOf(failure) === 'blocked') return false;
    const failuresBefore = run.result.failures.indexOf(failure);
    run.failures.goOn();
    let standing: Standing | undefined;
    await run.attempt(['steps'], async () => {
      const lack = this.spending.lack({ needsModel: true });
      if (lack) throw lack;
      standing = await standingOf(attempt, begun, { flow: this.#saved.flow, checks: this.#checks, usual: this.#usual });
    });
    if (!standing) return false;
    const { stop, stored } = standing;
    this.#options.onModel(row.id, failure);
    const task = finishingTask(this.#taskOf(attempt), stored);
    const aside = recordOf({ done: begun.done, failure, next: stop ? [...stop.rest, ...stop.outer] : [], variables });
    const folder = await this.#byModel(attempt, { kind: 'finished', task, aside, requests: begun.requests });
    if (folder === undefined) return false;
    const facts = await this.#surpriseOf(attempt, standing, folder).catch((error) => new Error(messageOf(error)));
    const own = facts instanceof Error ? [] : facts.part.flow.steps;
    const isOnce = await run.attempt(['steps'], async () => {
      if (stored === 'yes' && repeatsCommit(own, this.#saved.flow))
        throw storedAgain('The checks had passed, and the model repeated the step that stores a row');
      await this.#assertStoredOnce(attempt, [...stepsRun(begun.done, this.#saved.flow), ...own]);
    });
    if (!isOnce) return false;
    run.result.failures.length = failuresBefore;
    run.failures.goOn();
    await this.learner.fromFinishedRow(row.id, facts);
    return true;
  }

  async #surpriseOf(attempt: RowAttempt, { values, ...standing }: Standing, folder: string): Promise<Surprise> {
    const { file, columns } = this.#task;
    const part = await sketchOf(folder, { name: this.#taskOf(attempt), vars: values, file, isPart: true });
    const holding = await holdingAmong(standing.stop?.rest ?? [], attempt);
    return { ...standing, flow: this.#saved.flow, part, end: await look(attempt.run.context), holding, columns };
  }

  /** The checks pass as well on a row that is there twice. `steps` are all that were done in it. */
  async #assertStoredOnce(attempt: RowAttempt, steps: Step[]): Promise<void> {
    if (isDoubled(this.#checks, await gainsOf(attempt, this.#checks), this.#usualGains, commitsTwice(steps)))
      throw storedAgain('The checks find their text twice as often as in other rows');
  }
}
