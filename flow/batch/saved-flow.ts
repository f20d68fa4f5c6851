// The batch's flow file. What runs is always what that file says, so that a later run does the same.
import { dirname, join } from 'node:path';
import { DeskhandError } from '../../base/errors.ts';
import { factsOf, writeOutput } from '../../base/files.ts';
import { quote } from '../../base/text.ts';
import type { DataRun } from '../data/batch.ts';
import { assertNoDoubtfulStep } from '../doubtful.ts';
import { readText } from '../named-files.ts';
import type { Flow } from '../parse.ts';
import type { Draft } from '../record/draft.ts';
import { type Review, writeDraft } from '../record/write.ts';
import type { Join } from './join.ts';
import type { Sketch } from './sketch.ts';
import { withJoin } from './splice.ts';
import { type BatchTask, loadSavedFlow } from './task.ts';

const refusal = (message: string): DeskhandError => new DeskhandError('not_recordable', message);

export class SavedFlow {
  /** The one object that the data run has. It changes in place. */
  readonly flow: Flow;
  readonly #task: BatchTask;
  readonly #rows: DataRun;
  #text: string | undefined;

  /** `text` is that of the file, if there is one already. */
  constructor(flow: Flow, task: BatchTask, rows: DataRun, text?: string) {
    this.flow = flow;
    this.#task = task;
    this.#rows = rows;
    this.#text = text;
  }

  get exists(): boolean {
    return this.#text !== undefined;
  }

  /** Writes the file, which does not run until it is loaded. */
  async create(draft: Draft): Promise<Review[]> {
    const { file } = this.#task;
    if (await factsOf(file)) throw refusal(`${file} was created after the batch began, so it was not overwritten.`);
    const { text, reviews } = await writeDraft(file, draft);
    this.#text = text;
    return reviews;
  }

  async load(declared: string[]): Promise<void> {
    const { flow, variables } = await loadSavedFlow(this.#task);
    assertNoDoubtfulStep(flow);
    const secret = flow.secrets.find((name) => !declared.includes(name));
    if (secret !== undefined) throw refusal(`It needs the secret ${secret}, which this run was not given.`);
    const [unknown] =
      [...variables].find(([name, { required }]) => required && !this.#rows.sheet.columns.has(name)) ?? [];
    if (unknown !== undefined) throw refusal(`It needs the variable ${quote(unknown)}, which no column has.`);
    await this.#rows.noteChangeOf(flow);
    Object.assign(this.flow, flow);
  }

  /** If it rejects, the flow is as it was. */
  async add(plan: Join, part: Sketch, comment: string): Promise<void> {
    const { file } = this.#task;
    const old = await readText(file);
    if (old !== this.#text) throw refusal(`${file} has been edited since the batch began.`);
    const text = withJoin(old, plan, part.text, comment);
    for (const [path, png] of part.draft.images)
      if (text.includes(path)) await writeOutput(join(dirname(file), path), png);
    await writeOutput(file, text);
    try {
      await this.load(this.flow.secrets);
      this.#text = text;
    } catch (error) {
      await writeOutput(file, old);
      throw error;
    }
  }
}
