// A run's dealings with people: pauses, messages, takeovers, approvals and calls for help.
import { Queue } from '../base/poll.ts';
import type { Action } from '../protocol/actions.ts';
import type { Computer, Observation } from '../protocol/computer.ts';
import { seekConsent, withControls } from '../protocol/consent.ts';
import { withoutPasswords } from '../protocol/password-foresight.ts';
import { type Asker, type Consent, type Question, summarise } from '../protocol/questions.ts';
import { Steering } from '../protocol/steering.ts';
import { unlessTakeover } from '../protocol/takeover.ts';
import type { Trace } from '../trace/trace.ts';
import type { Budget } from './budget.ts';
import { RunEnding } from './ending.ts';
import { GuardWatch } from './watch.ts';

export type SupervisionOptions = {
  /** Asked beside the desktop's own list of approvals. */
  alsoAsk?: Asker;
  /** In place of the desktop's own limit. */
  approvalTimeoutMs?: number;
};

type Parts = SupervisionOptions & { computer: Computer; trace: Trace; budget: Budget; signal: AbortSignal };

export class Supervision {
  /** What the task says, and what people have said since. Anything else that gets typed is the model's own. */
  readonly said: { task: string[]; person: string[] } = { task: [], person: [] };
  readonly guards: GuardWatch;
  readonly #parts: Parts;
  readonly #steering = new Steering();
  readonly #sharing = new Queue();
  #shared = this.#steering.state;
  #news: string[] = [];
  /** Whether a call for help has been answered in words that the model has yet to read. */
  #isAnswered = false;
  #epoch: number | undefined;
  /** Notes that came with a yes. They wait for the turn's end, and do not stop it. */
  #asides: string[] = [];

  constructor(parts: Parts) {
    this.#parts = parts;
    this.guards = new GuardWatch({
      ...parts,
      onAgreed: (note) => {
        this.said.person.push(note);
        this.#asides.push(`The person agreed, and said: ${note}`);
      },
    });
  }

  get paused(): boolean {
    return this.#steering.state.paused;
  }

  /** Whether the model has yet to hear of a message, an answer or a takeover. What it planned without knowing does not run. */
  get hasNews(): boolean {
    return this.#news.length > 0 || this.#isAnswered;
  }

  takeNews(): string[] {
    this.#isAnswered = false;
    this.#steering.set({ corrected: false });
    return [...this.guards.takeNotes(), ...this.#asides.splice(0), ...this.#news.splice(0)];
  }

  async setPaused(paused: boolean): Promise<void> {
    if (paused === this.paused) return;
    this.#steering.set({ paused });
    await this.#shareSteering().finally(() => this.#parts.trace.record({ type: 'paused', paused }));
  }

  /** The desktop's guards ask their own questions, so they must know too. */
  #shareSteering(): Promise<void> {
    return this.#sharing.add(async () => {
      const { state } = this.#steering;
      if (state.paused === this.#shared.paused && state.corrected === this.#shared.corrected) return;
      await this.#parts.computer.query('steer', state);
      this.#shared = state;
    });
  }

  /** People paste passwords into messages. */
  scrub(text: string): Promise<string> {
    return this.#parts.computer.query('scrub', { text });
  }

  async tell(given: string): Promise<void> {
    const text = await this.scrub(given);
    this.said.person.push(text);
    this.#news.push(`A message from the person: ${text}`);
    this.#steering.set({ corrected: true });
    await this.#shareSteering().finally(() => this.#parts.trace.record({ type: 'message', text }));
  }

  async untilResumed(): Promise<void> {
    const { budget, signal } = this.#parts;
    while (this.paused) await budget.offTheClock(() => this.#steering.untilResumed(signal));
  }

  /** Looks at the screen, once the run is not paused and no person holds the desktop. */
  async observe(): Promise<Observation> {
    const { computer, budget, trace, signal } = this.#parts;
    for (;;) {
      await this.untilResumed();
      await this.#shareSteering();
      await this.guards.catchUp();
      await computer.query('typed', { said: this.said });
      const observation = await computer.observe().catch(unlessTakeover);
      this.#epoch ??= observation?.epoch;
      if (observation && observation.epoch === this.#epoch) return observation;
      await trace.record({ type: 'control', holder: 'human' });
      const { epoch, notes: given } = await budget.offTheClock(() => computer.untilHandedBack(this.#epoch, signal));
      const notes = await Promise.all(given.map((note) => this.scrub(note)));
      this.#epoch = epoch;
      this.said.person.push(...notes);
      this.#news.push('A person used the desktop and has handed it back, so the screen may have changed.');
      this.#news.push(...notes.map((note) => `Their note: ${note}`));
      await trace.record({ type: 'control', holder: 'agent', note: notes.join('\n') || undefined });
    }
  }

  /** Gives nothing if a person took over or sent a message in place of an answer. If nobody agrees, the run ends. */
  async confirm(reason: string, actions: Action[]): Promise<'approved' | 'stale' | undefined> {
    const { decision, note, question } = (await this.#ask('approval', reason, actions)) ?? {};
    if (!question || decision === 'withdrawn') return undefined;
    if (decision === 'approved' || decision === 'stale') {
      if (note) this.#asides.push(`The person agreed, and said: ${note}`);
      return decision;
    }
    const outcome = decision === 'denied' ? `said no${note ? `: ${note}` : '.'}` : 'nobody did.';
    throw new RunEnding(
      'blocked',
      `A person must agree to "${summarise(question)}" (${question.reason}), and ${outcome}`,
    );
  }

  /** Gives what the model is told. If nobody helps, the run ends. */
  async callForHelp(reason: string): Promise<string> {
    const { decision, note } = (await this.#ask('help', reason, [])) ?? {};
    if (note) this.#isAnswered = true;
    if (decision === 'withdrawn') return 'The person has sent a message.';
    if (decision === 'approved') return note ? `The person answered: ${note}` : 'The person has dealt with it.';
    if (!decision) return 'A person has taken over the desktop.';
    const outcome = decision === 'denied' ? `they declined${note ? `: ${note}` : '.'}` : 'nobody came.';
    throw new RunEnding('blocked', `The model needs a person (${reason}), and ${outcome}`);
  }

  /** Gives what the model is told. If nobody helps, the run has reached a limit. */
  async callForRescue(): Promise<string> {
    const reason = 'The model is stuck: the same actions keep leading to the same screens.';
    const { decision, note } = (await this.#ask('help', reason, [])) ?? { decision: 'approved' };
    if (decision !== 'approved' && decision !== 'withdrawn')
      throw new RunEnding('limit', `${reason} Give it a hint in the task, or try another model.`);
    return `You were stuck, so a person was called.${note ? ` They said: ${note}` : ''}`;
  }

  async #ask(
    kind: Question['kind'],
    reason: string,
    actions: Action[],
  ): Promise<(Consent & { question: Question }) | undefined> {
    const { computer, trace, budget, signal, alsoAsk, approvalTimeoutMs: timeoutMs } = this.#parts;
    const typed = await computer.query('typed', { said: this.said, pending: actions });
    const question = await withControls(computer, await withoutPasswords(computer, { kind, reason, actions, typed }));
    const summary = summarise(question);
    await trace.record({ type: 'approval.asked', ...question, summary, screenshot: trace.latestScreen });
    const line = { type: 'approval', kind, reason: question.reason, summary } as const;
    const consent = await budget
      .offTheClock(() => seekConsent(computer, question, { signal, timeoutMs, alsoAsk, steering: this.#steering }))
      .catch(unlessTakeover)
      .catch(async (error: unknown) => {
        await this.guards.recordOutcome({ ...line, decision: 'stopped' });
        throw error;
      });
    const note = consent?.note && (await this.scrub(consent.note));
    if (note) this.said.person.push(note);
    await this.guards.recordOutcome({ ...line, decision: consent?.decision ?? 'taken_over', note });
    return consent && { decision: consent.decision, note, question };
  }
}
