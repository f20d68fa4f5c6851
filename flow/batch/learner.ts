// Makes a batch's flow of the model's first rows, and adds to it from the rows that the model has finished.
import { DeskhandError, messageOf } from '../../base/errors.ts';
import { quote } from '../../base/text.ts';
import type { Draft } from '../record/draft.ts';
import type { Review } from '../record/write.ts';
import { isTelling } from '../record/meaning/plan.ts';
import { type Join, planJoin, type Surprise } from './join.ts';
import type { SavedFlow } from './saved-flow.ts';
import { namesActedOn, type Sketch } from './sketch.ts';
import { type BatchTask, nameOf } from './task.ts';

/** What came of a row that the model has finished. `steps` is the file that has all it did. */
export type Lesson = { row: string; steps?: string } & ({ joined: Join['kind'] } | { leftOut: string });

export type Listener = {
  onSaved(reviews: Review[]): void;
  /** The flow is not used yet, and the model does another row. */
  onDoubts(doubts: string[]): void;
  onLesson(lesson: Lesson): void;
};

const maxFirstRows = 3;
const maxLeftOutInARow = 5;

const doubtsIn = ({ before, steps }: Draft): string[] =>
  [...before, ...steps].flatMap(({ step: { doubt } }) => (typeof doubt === 'string' ? doubt : []));

/** A value that is empty, short or in two columns cannot be told on the screen, and another row's may be. */
const isPoorExample = (values: string[]): boolean => !values.every(isTelling) || new Set(values).size < values.length;

/** Only the very first row finds the desktop as a later run will, and sets it up. */
function withSetUp(draft: Draft, first = draft): Draft {
  if (first.before.length <= draft.before.length) return draft;
  const secrets = [...new Set([...first.secrets, ...draft.secrets])];
  return { ...draft, before: first.before, secrets, images: new Map([...first.images, ...draft.images]) };
}

/** It is about the steps as a whole, and the first of them gets it, unless the flow is in doubt already. */
export function withDoubt(draft: Draft, doubt: string): Draft {
  const [first, ...others] = draft.steps;
  if (!first || doubtsIn(draft).length > 0) return draft;
  return { ...draft, steps: [{ ...first, step: { ...first.step, doubt } }, ...others] };
}

/** The value that this row had would go into every other, or none at all. */
function withUnused(draft: Draft, columns: string[]): Draft {
  const names = columns.map((name) => `the column ${quote(name)}`);
  return names.length > 0 ? withDoubt(draft, `No step uses ${names.join(' or ')}.`) : draft;
}

export class Learner {
  readonly lessons: Lesson[] = [];
  /** Why no more rows should begin. */
  stop: DeskhandError | undefined;
  readonly #task: BatchTask;
  readonly #saved: SavedFlow;
  readonly #listener: Listener;
  /** The drafts that are in doubt. None is saved until the batch ends, so one that is killed begins anew. */
  readonly #drafts: Draft[] = [];
  #leftOutInARow = 0;

  constructor(task: BatchTask, saved: SavedFlow, listener: Listener) {
    this.#task = task;
    this.#saved = saved;
    this.#listener = listener;
  }

  /** The row is in the app, so whatever goes wrong here only stops the rows after it. */
  async fromFirstRow(sketch: () => Promise<Sketch>, values: Map<string, string>): Promise<void> {
    try {
      await this.#weigh(await sketch(), values);
    } catch (error) {
      const what = this.#saved.exists ? `${this.#task.file} cannot run` : 'No flow could be made of what the model did';
      this.stop = new DeskhandError('blocked', `${what}, so the other rows were not entered. ${messageOf(error)}`);
    }
  }

  async #weigh({ draft: made, flow }: Sketch, values: Map<string, string>): Promise<void> {
    const { columns, file, secrets } = this.#task;
    const used = await namesActedOn(flow.steps);
    const unused = columns.filter((name) => !used.includes(name));
    const draft = withUnused(withSetUp({ ...made, name: nameOf(this.#task) }, this.#drafts[0]), unused);
    const doubts = doubtsIn(draft);
    if (doubts.length === 0 && draft.steps.length > 0) {
      await this.#save(draft);
      return this.#saved.load(secrets);
    }
    const mayDoBetter = isPoorExample(columns.map((name) => values.get(name) ?? ''));
    if (this.#drafts.push(draft) < maxFirstRows && mayDoBetter) return this.#listener.onDoubts(doubts);
    this.stop = new DeskhandError(
      'blocked',
      `The flow has a doubt, so the other rows were not entered. In ${file}, correct each step that has one and delete its doubt, then go on with --resume.`,
    );
  }

  async #save(draft: Draft): Promise<void> {
    this.#listener.onSaved(await this.#saved.create(draft));
  }

  /** Saves the draft with the fewest doubts, if the batch has ended with no flow. */
  async finish(): Promise<void> {
    const [best] = this.#drafts.toSorted((a, b) => doubtsIn(a).length - doubtsIn(b).length);
    if (best && !this.#saved.exists) await this.#save(best);
  }

  noteRowByFlow(): void {
    this.#leftOutInARow = 0;
  }

  /** `facts` are an error if the model's work cannot be written as steps. */
  async fromFinishedRow(row: string, facts: Surprise | Error): Promise<void> {
    const outcome =
      facts instanceof Error
        ? { leftOut: facts.message }
        : await this.#join(row, facts).catch((error: unknown) => ({ leftOut: messageOf(error) }));
    const lesson = { row, steps: facts instanceof Error ? undefined : facts.part.flow.file, ...outcome };
    this.lessons.push(lesson);
    this.#listener.onLesson(lesson);
    this.#leftOutInARow = 'joined' in outcome ? 0 : this.#leftOutInARow + 1;
    if (this.#leftOutInARow < maxLeftOutInARow) return;
    this.stop = new DeskhandError(
      'blocked',
      `The model had to finish ${maxLeftOutInARow} consecutive rows, and none of its fixes could be added to the flow. Correct ${this.#task.file}, then go on with --resume.`,
    );
  }

  async #join(row: string, facts: Surprise): Promise<{ joined: Join['kind'] } | { leftOut: string }> {
    const plan = await planJoin(facts);
    if (typeof plan === 'string') return { leftOut: plan };
    await this.#saved.add(plan, facts.part, `The model did this in row ${row}.`);
    return { joined: plan.kind };
  }
}
