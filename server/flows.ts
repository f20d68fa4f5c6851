// Flows in the console: saving one, replaying it, and trying the example.
import { join } from 'node:path';
import { messageOf, usageError } from '../base/errors.ts';
import { packagePath } from '../base/package.ts';
import { Queue } from '../base/poll.ts';
import type { LocalComputer } from '../desktop/local.ts';
import type { Offer } from '../flow/record/offers.ts';
import type { Recording } from '../flow/record/recorded-step.ts';
import type { WrittenFlow } from '../flow/record/write.ts';
import { doubtRule } from '../flow/report/proof.ts';
import type { FlowResult } from '../flow/results.ts';
import { assertUsableSecret } from '../protocol/secrets.ts';
import { newRunId, runsFolder } from '../trace/trace.ts';
import type { Lessons } from './lessons.ts';
import type { Replays } from './replays.ts';

type Values = Record<string, string>;

/** `missingSecrets` are those of its `secrets` that the desktop does not have. `caveats` are about its replay. `record` is a lesson's folder. */
export type SavedFlow = WrittenFlow &
  Record<'secrets' | 'missingSecrets' | 'caveats', string[]> &
  Record<'path' | 'command' | 'doubtRule', string> & { vars: Values; record?: string };

export const flowsFolder = 'flows';

const refuseFlow = (error: unknown): Promise<never> => Promise.reject(usageError(messageOf(error), error));

/** One at a time, or two flows of one name would both find it free. */
const saving = new Queue();

/** The file is named after the flow, and never replaces another. */
export function saveFlow(recording: Recording): Promise<WrittenFlow & { path: string }> {
  return saving.add(async () => {
    const { freePath, writeFlow } = await import('../flow/record/write.ts');
    const { headWithoutPasswords } = await import('../flow/record/yaml-steps.ts');
    const words = headWithoutPasswords(recording)
      .name.toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? ['flow'];
    const stem = Array.from(words.slice(0, 6).join('-')).slice(0, 50).join('');
    const path = await freePath(join(flowsFolder, `${stem}.yaml`));
    return { path, ...(await writeFlow(path, recording)) };
  });
}

export class Flows {
  readonly #computer: LocalComputer;
  readonly #lessons: Lessons;
  readonly #replays: Replays;

  constructor(computer: LocalComputer, lessons: Lessons, replays: Replays) {
    this.#computer = computer;
    this.#lessons = lessons;
    this.#replays = replays;
  }

  async save(recording: Recording): Promise<SavedFlow> {
    return this.#describe(await saveFlow(recording));
  }

  /** A saved flow as its file is now. Of its reviews, only the doubts can be told from a person's own comments. */
  async reread(path: string): Promise<SavedFlow> {
    const [{ assertInside }, { readText }] = await Promise.all([
      import('./mcp/confine.ts'),
      import('../flow/named-files.ts'),
    ]);
    await assertInside(flowsFolder, path);
    return this.#describe({ path, text: await readText(path) }).catch(refuseFlow);
  }

  async #describe({
    path,
    text,
    reviews,
  }: Pick<SavedFlow, 'path' | 'text'> & Partial<WrittenFlow>): Promise<SavedFlow> {
    const [{ parseFlow }, { allStepsOf }] = await Promise.all([import('../flow/parse.ts'), import('../flow/tree.ts')]);
    const flow = parseFlow(text, path);
    const { vars, secrets } = flow;
    const doubts = allStepsOf(flow).flatMap(({ doubt, place }) =>
      doubt ? [{ line: place.line, text: doubt, isDoubt: true }] : [],
    );
    return {
      path,
      text,
      reviews: reviews ?? doubts,
      vars,
      secrets,
      missingSecrets: secrets.filter((name) => !this.#computer.machine.secrets.declared.includes(name)),
      doubtRule,
      command: this.#replays.commandFor(path),
      caveats: this.#replays.caveats,
    };
  }

  async offers(): Promise<Offer[]> {
    const { offersIn } = await import('../flow/record/offers.ts');
    return offersIn(await this.#lessons.taught());
  }

  async saveLesson({ name, vars = {} }: Pick<Recording, 'name' | 'vars'>): Promise<SavedFlow> {
    const { checkedVariables } = await import('../flow/record/offers.ts');
    const holdsSecret = (value: string): boolean =>
      this.#computer.machine.secrets.split(value).some((piece) => 'secret' in piece);
    const { headWithoutPasswords } = await import('../flow/record/yaml-steps.ts');
    return this.#lessons.finishTeaching(async (steps, record) => {
      const recording = { name, steps, isTaught: true, vars: checkedVariables(vars, steps, holdsSecret) };
      const saved = await this.save(recording);
      const task = holdsSecret(name) ? 'A lesson' : headWithoutPasswords(recording).name;
      const folder = join(runsFolder, 'lessons', newRunId());
      // The flow is what the person has asked for, and it is saved.
      return {
        ...saved,
        record: await record?.write(folder, task).then(
          () => folder,
          () => undefined,
        ),
      };
    });
  }

  /** No secret comes from the environment: a field's caption names it, and could name a provider's key. */
  async replay({ path, vars = {}, secrets = {} }: { path: string; vars?: Values; secrets?: Values }): Promise<void> {
    const [{ loadConfined }, { runFlow }, { Desktop }] = await Promise.all([
      import('./mcp/confine.ts'),
      import('../flow/run.ts'),
      import('../library/desktop.ts'),
    ]);
    for (const [name, value] of Object.entries(secrets)) assertUsableSecret(name, value);
    const known = [...this.#computer.machine.secrets.declared, ...Object.keys(secrets)];
    const flow = await loadConfined(path, { root: flowsFolder, secrets: known }, vars).catch(refuseFlow);
    await this.#replays.start(path, async (computer, options) => {
      for (const [name, value] of Object.entries(secrets)) await computer.query('declare', { name, value });
      return runFlow(flow, await Desktop.on(computer), { ...options, out: runsFolder, id: newRunId(), vars });
    });
  }

  /** Runs the first example on the desktop as it is. */
  async runExample(signal: AbortSignal): Promise<FlowResult> {
    const [{ loadFlow }, { runFlow }, { Desktop }] = await Promise.all([
      import('../flow/load.ts'),
      import('../flow/run.ts'),
      import('../library/desktop.ts'),
    ]);
    const flow = await loadFlow(packagePath('examples/calculator.yaml'));
    this.#computer.control.assertAgent();
    const claim = await this.#computer.claim();
    try {
      const desktop = await Desktop.on(this.#computer);
      // One left from last time would make every button ambiguous.
      for (const { id, app } of await desktop.windows())
        if (/^galculator$/i.test(app)) await desktop.query('close', { id });
      return await runFlow(flow, desktop, { out: runsFolder, id: newRunId(), signal });
    } finally {
      await claim[Symbol.asyncDispose]();
    }
  }
}
