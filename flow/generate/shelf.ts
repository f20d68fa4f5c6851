// One scenario's files below --out: its flow once that is proven, and a numbered record of each try.
import { dirname, join, relative, sep } from 'node:path';
import { z } from 'zod';
import { DeskhandError } from '../../base/errors.ts';
import { factsOf, listFolder, readInput, writeOutput } from '../../base/files.ts';
import { inline } from '../../base/inline.ts';
import { parseJson } from '../../base/json.ts';
import { runsFolder } from '../../trace/trace.ts';
import { digest } from '../data/rows.ts';
import { readText } from '../named-files.ts';
import type { Draft } from '../record/draft.ts';
import { imageFolderOf, type Review, writeDraft } from '../record/write.ts';
import type { Scenario } from './plan-file.ts';

/** A try with `checks` and no `status` has a flow whose proof was cut off. */
const trySchema = z.object({
  scenario: z.string(),
  checks: z.array(z.object({ at: z.int(), result: z.int(), unchanged: z.boolean().optional() })).optional(),
  reviews: z.array(z.object({ line: z.int(), text: z.string(), isDoubt: z.boolean() })).optional(),
  status: z.string().optional(),
  reason: z.string().optional(),
  withoutActions: z.unknown().optional(),
});

export type Try = Omit<z.infer<typeof trySchema>, 'scenario'> & { folder: string };

const head = /^# Generated from a plan's scenario \((\w+)\)/;

export class Shelf {
  readonly flow: string;
  readonly #scenario: Scenario;
  readonly #records: string;
  readonly #digest: string;

  constructor(scenario: Scenario, out: string) {
    const { name, open, start, steps, expected } = scenario;
    this.#scenario = scenario;
    this.flow = join(out, `${name}.yaml`);
    // `deskhand test` looks for no flows in a folder of this name.
    this.#records = join(out, runsFolder, name);
    this.#digest = digest([open, start, steps, expected]).slice(0, 12);
  }

  /** A flow without our first line is its author's, and stands for the scenario whatever that says now. */
  async state(): Promise<'missing' | 'exists' | 'outdated'> {
    if (!(await factsOf(this.flow))) return 'missing';
    const [, madeFrom = this.#digest] = head.exec(await readText(this.flow).catch(() => '')) ?? [];
    return madeFrom === this.#digest ? 'exists' : 'outdated';
  }

  async #lastNumber(): Promise<number> {
    const names = (await factsOf(this.#records)) ? await listFolder(this.#records) : [];
    return Math.max(0, ...names.map(Number).filter(Number.isInteger));
  }

  /** The latest one, if the scenario has not changed since. */
  async lastTry(): Promise<Try | undefined> {
    const folder = join(this.#records, String(await this.#lastNumber()));
    const text = await readText(join(folder, 'try.json')).catch(() => '');
    const { data } = trySchema.safeParse(parseJson(text));
    return data?.scenario === this.#digest ? { ...data, folder } : undefined;
  }

  async newTry(): Promise<Try> {
    return this.save({ folder: join(this.#records, String((await this.#lastNumber()) + 1)) });
  }

  async save({ folder, ...facts }: Try): Promise<Try> {
    await writeOutput(
      join(folder, 'try.json'),
      `${JSON.stringify({ scenario: this.#digest, ...facts }, undefined, 2)}\n`,
    );
    return { folder, ...facts };
  }

  candidateIn({ folder }: Try): string {
    return join(folder, `${this.#scenario.name}.yaml`);
  }

  #filesLine(flow: string): string[] {
    const { files } = this.#scenario;
    return files
      ? [`files: ${inline({ '~/files/': relative(dirname(flow), files.path).replaceAll(sep, '/') || '.' })}`]
      : [];
  }

  async writeCandidate(at: Try, draft: Draft): Promise<Review[]> {
    const path = this.candidateIn(at);
    const first = `# Generated from a plan's scenario (${this.#digest}). Without this line, generate no longer compares the two.`;
    return (await writeDraft(path, { ...draft, head: [first, ...this.#filesLine(path)] })).reviews;
  }

  /** The flow comes last, so one that is there is whole. */
  async publish(at: Try): Promise<void> {
    const path = this.candidateIn(at);
    if (await factsOf(this.flow))
      throw new DeskhandError(
        'exists',
        `${this.flow} was created in the meantime, so the proven flow was saved as ${path}.`,
      );
    const images = imageFolderOf(path);
    for (const name of (await factsOf(join(at.folder, images))) ? await listFolder(join(at.folder, images)) : []) {
      // A picture is named by its content.
      const to = join(dirname(this.flow), images, name);
      if (!(await factsOf(to))) await writeOutput(to, await readInput(join(at.folder, images, name)));
    }
    const lines = (await readText(path)).split('\n');
    const files = this.#filesLine(this.flow);
    lines.splice(1, files.length, ...files);
    await writeOutput(this.flow, lines.join('\n'));
  }
}
