// Flows in the console: being taught one, saving one, and trying the example.
import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { DeskhandError } from '../base/errors.ts';
import { packagePath } from '../base/package.ts';
import { Queue } from '../base/poll.ts';
import type { PersonInput } from '../desktop/input/person.ts';
import type { LocalComputer } from '../desktop/local.ts';
import type { Recording } from '../flow/record/recorded-step.ts';
import type { FlowResult } from '../flow/results.ts';
import { newRunId, runsFolder } from '../trace/trace.ts';
import type { Teacher } from './teacher.ts';

export type SavedFlow = { path: string; text: string };

export const flowsFolder = 'flows';

/** One at a time, or two flows of one name would both find it free. */
const saving = new Queue();

/** The file is named after the flow, and never replaces another. */
export function saveFlow(recording: Recording): Promise<SavedFlow> {
  return saving.add(async () => {
    const { freePath, writeFlow } = await import('../flow/record/write.ts');
    const { headWithoutPasswords } = await import('../flow/record/yaml-steps.ts');
    const words = headWithoutPasswords(recording)
      .name.toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? ['flow'];
    const stem = Array.from(words.slice(0, 6).join('-')).slice(0, 50).join('');
    const path = await freePath(join(flowsFolder, `${stem}.yaml`));
    return { path, text: (await writeFlow(path, recording)).text };
  });
}

export class Flows extends EventEmitter<{ changed: [] }> {
  readonly #computer: LocalComputer;
  #lesson: { teacher: Teacher; claim: AsyncDisposable; hasBegun: boolean } | undefined;

  constructor(computer: LocalComputer) {
    super();
    this.setMaxListeners(0);
    this.#computer = computer;
    // However control goes back, the recording ends with it, and never runs on into a private takeover.
    computer.control.on('returned', () => void this.#endLesson());
    // The lesson's own takeover begins it. Any later one is private.
    computer.control.on('taken', () => {
      if (this.#lesson?.hasBegun) void this.#endLesson();
      else if (this.#lesson) this.#lesson.hasBegun = true;
    });
  }

  get teaching(): boolean {
    return this.#lesson !== undefined;
  }

  notice(input: PersonInput): Promise<void> | undefined {
    return this.#lesson?.teacher.notice(input);
  }

  async startTeaching(viewer: string): Promise<void> {
    const { control } = this.#computer;
    const { Teacher } = await import('./teacher.ts');
    // Somebody who has taken over was promised that nothing is recorded.
    if (control.holder === 'human')
      throw new DeskhandError('busy', 'A person has control. Hand it back before teaching.');
    this.#lesson = { claim: await this.#computer.claim(), teacher: new Teacher(this.#computer), hasBegun: false };
    this.emit('changed');
    await control.take(viewer);
  }

  /** Saves, and then hands back. If saving fails, the recording goes on. */
  async finishTeaching({ name, vars = {} }: Pick<Recording, 'name' | 'vars'>): Promise<SavedFlow> {
    const lesson = this.#lesson;
    const steps = await lesson?.teacher.finish();
    if (!steps || lesson !== this.#lesson) throw new DeskhandError('not_recordable', 'Nothing is being taught.');
    if (steps.length === 0)
      throw new DeskhandError('not_recordable', 'Nothing has been done yet that a flow could repeat.');
    const { checkedVariables } = await import('../flow/record/offers.ts');
    const holdsSecret = (value: string): boolean =>
      this.#computer.machine.secrets.split(value).some((piece) => 'secret' in piece);
    const saved = await saveFlow({ name, steps, vars: checkedVariables(vars, steps, holdsSecret) });
    if (lesson === this.#lesson) await this.#computer.control.handBack();
    return saved;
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

  async #endLesson(): Promise<void> {
    const lesson = this.#lesson;
    this.#lesson = undefined;
    await lesson?.claim[Symbol.asyncDispose]();
    this.emit('changed');
  }
}
