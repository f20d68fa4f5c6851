// What waits for a person: an action to agree to, or a call for help. One list serves every provider and caller.
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { DeskhandError } from '../base/errors.ts';
import { targetOf } from '../protocol/actions.ts';
import type { Picture } from '../protocol/computer.ts';
import { type Answer, type Question, summarise } from '../protocol/questions.ts';
import { humanInControl, unlessTakeover } from '../protocol/takeover.ts';
import type { Control } from './control.ts';
import type { Camera } from './screen/camera.ts';
import { markTargets } from './screen/mark.ts';

const defaultApprovalTimeoutMs = 300_000;
const maxWaiting = 100;

export type PendingQuestion = Question & { id: string; summary: string; expiresAt: string; screenshot?: Picture };

export class Approvals extends EventEmitter<{ asked: [PendingQuestion]; changed: [] }> {
  readonly #control: Control;
  readonly #camera: Camera;
  readonly #timeoutMs: number;
  readonly #waiting = new Map<
    string,
    { pending: PendingQuestion; settle: (answer: Answer) => void; fail: (error: Error) => void }
  >();

  constructor(control: Control, camera: Camera, timeoutMs = defaultApprovalTimeoutMs) {
    super();
    this.setMaxListeners(0);
    this.#control = control;
    this.#camera = camera;
    this.#timeoutMs = timeoutMs;
    control.on('taken', () => {
      // What the agent planned before a takeover does not run after it, so there is nothing left to agree to.
      for (const { pending, fail } of this.#waiting.values())
        if (pending.kind === 'approval' && !pending.request) fail(humanInControl());
    });
    control.on('returned', (note) => {
      for (const { pending, settle } of this.#waiting.values()) {
        // Taking over and handing back is the help that was asked for. Its note travels with the hand-back.
        if (pending.kind === 'help' && !pending.stop) settle({ decision: 'approved', ...(note && { note }) });
      }
    });
  }

  list(): PendingQuestion[] {
    return [...this.#waiting.values()].map(({ pending }) => pending);
  }

  get(id: string): PendingQuestion {
    const found = this.#waiting.get(id);
    if (found) return found.pending;
    throw new DeskhandError(
      'not_found',
      'No question is waiting under that id: it was answered, withdrawn, or timed out.',
    );
  }

  answer(id: string, answer: Answer): void {
    this.#waiting.get(this.get(id).id)?.settle(answer);
  }

  /** A held request must not outlive the run that caused it. */
  dropRequests(): void {
    for (const { pending, settle } of this.#waiting.values()) if (pending.request) settle({ decision: 'unanswered' });
  }

  /** Silence means no. Aborting withdraws the question. */
  async ask(question: Question, signal: AbortSignal, timeoutMs = this.#timeoutMs): Promise<Answer> {
    if (this.#waiting.size >= maxWaiting) {
      throw new DeskhandError('too_many', `${maxWaiting} questions are waiting for a person already.`);
    }
    const targets = question.actions.flatMap((action) => targetOf(action) ?? []);
    // A person who has taken over can send a held request too. They get the question without a picture of their screen.
    const picture = await this.#camera
      .capture()
      .catch((error: unknown) => (question.request ? unlessTakeover(error) : Promise.reject(error)));
    const screenshot = picture && (await markTargets(picture, targets));
    signal.throwIfAborted();
    const expiry = (): string => new Date(Date.now() + timeoutMs).toISOString();
    const pending = {
      ...question,
      id: randomUUID(),
      summary: summarise(question),
      expiresAt: expiry(),
      screenshot,
    };
    const { promise, resolve, reject } = Promise.withResolvers<Answer>();
    const withdraw = (): void => reject(signal.reason);
    // A person who has taken over is there, however long they need. So is one who debugs a flow.
    const timer = setTimeout(() => {
      if (this.#control.holder === 'agent' && !question.stop) return resolve({ decision: 'unanswered' });
      timer.refresh();
      pending.expiresAt = expiry();
      this.emit('changed');
    }, timeoutMs);
    signal.addEventListener('abort', withdraw);
    this.#waiting.set(pending.id, { pending, settle: resolve, fail: reject });
    this.emit('asked', pending);
    this.emit('changed');
    try {
      return await promise;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', withdraw);
      this.#waiting.delete(pending.id);
      this.emit('changed');
    }
  }
}
