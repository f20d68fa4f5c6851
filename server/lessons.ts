// The takeovers that are recorded: a lesson, and the help that a person gives to a failed step.
import { EventEmitter } from 'node:events';
import { DeskhandError } from '../base/errors.ts';
import type { PersonInput } from '../desktop/input/person.ts';
import type { LocalComputer } from '../desktop/local.ts';
import type { RecordedStep } from '../flow/record/recorded-step.ts';
import { LessonRecord } from '../trace/lesson.ts';
import type { Teacher } from './teacher.ts';

/** One that assists answers a `question`, whose asker has the desktop reserved. Any other has its own `claim`. */
type Lesson = {
  teacher: Teacher;
  record?: LessonRecord;
  hasBegun: boolean;
  claim?: AsyncDisposable;
  question?: string;
};

export class Lessons extends EventEmitter<{ changed: [] }> {
  readonly #computer: LocalComputer;
  #lesson: Lesson | undefined;

  constructor(computer: LocalComputer) {
    super();
    this.setMaxListeners(0);
    this.#computer = computer;
    const { control, approvals } = computer;
    // However control goes back, the recording ends with it, and never runs on into a private takeover.
    control.on('returned', () => void this.#end());
    // The lesson's own takeover begins it. Any later one is private.
    control.on('taken', () => {
      if (this.#lesson?.hasBegun) void this.#end();
      else if (this.#lesson) this.#lesson.hasBegun = true;
    });
    // Otherwise the hand-back would have the flow try a step again that may be half done.
    control.changeovers.add(async (to) => (to === 'agent' && this.isAssisting ? this.#end() : undefined));
    approvals.on('changed', () => {
      if (this.isAssisting && !this.#waits(this.#lesson?.question)) void this.#end();
    });
  }

  get isRecording(): boolean {
    return this.#lesson !== undefined;
  }

  get isAssisting(): boolean {
    return this.#lesson?.question !== undefined;
  }

  notice(input: PersonInput): Promise<void> | undefined {
    return this.#lesson?.teacher.notice(input);
  }

  /** With a `question`, it is about the failed step that this asks for. */
  async start(viewer: string, question?: string): Promise<void> {
    const { control, approvals } = this.#computer;
    const { Teacher } = await import('./teacher.ts');
    // Somebody who has taken over was promised that nothing is recorded.
    if (control.holder === 'human' || this.#lesson)
      throw new DeskhandError('busy', 'A person has control. Hand it back before anything is recorded.');
    if (question !== undefined && !approvals.get(question).failedStep)
      throw new DeskhandError(
        'bad_request',
        'That question is not about a failed step. Answer it on its card in the console.',
      );
    const claim = question === undefined ? await this.#computer.claim() : undefined;
    const record = question === undefined ? new LessonRecord() : undefined;
    this.#lesson = { claim, question, record, teacher: new Teacher(this.#computer, record), hasBegun: false };
    this.emit('changed');
    await control.take(viewer);
  }

  /** What has been taught so far. The recording goes on. */
  async taught(): Promise<RecordedStep[]> {
    const lesson = this.isAssisting ? undefined : this.#lesson;
    const steps = await lesson?.teacher.finish();
    if (!steps || lesson !== this.#lesson) throw new DeskhandError('not_recordable', 'Nothing is being taught.');
    if (steps.length > 0) return steps;
    throw new DeskhandError('not_recordable', 'Nothing has been done yet that a flow could repeat.');
  }

  /** Saves, and then hands back. If saving fails, the recording goes on. */
  async finishTeaching<Saved>(save: (steps: RecordedStep[], record?: LessonRecord) => Promise<Saved>): Promise<Saved> {
    const lesson = this.#lesson;
    const saved = await save(await this.taught(), lesson?.record);
    if (lesson === this.#lesson) await this.#computer.control.handBack();
    return saved;
  }

  async finishAssisting(): Promise<void> {
    const lesson = this.#lesson;
    const recorded = await lesson?.teacher.finish();
    if (!lesson?.question || lesson !== this.#lesson)
      throw new DeskhandError('not_recordable', 'No failed step is waiting for your fix. Hand the desktop back.');
    this.#lesson = undefined;
    this.#computer.approvals.answer(lesson.question, { decision: 'approved', recorded });
    await this.#computer.control.handBack();
  }

  #waits(question: string | undefined): boolean {
    return this.#computer.approvals.list().some(({ id }) => id === question);
  }

  async #end(): Promise<void> {
    const { claim, question } = this.#lesson ?? {};
    this.#lesson = undefined;
    if (question && this.#waits(question)) this.#computer.approvals.answer(question, { decision: 'denied' });
    await claim?.[Symbol.asyncDispose]();
    this.emit('changed');
  }
}
