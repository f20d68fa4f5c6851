// What waits for a person: an action to agree to, or a call for help. One list serves every provider and caller.
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { z } from 'zod';
import { type Action, actionSchema, limits, targetOf } from './actions.ts';
import type { Picture } from './computer.ts';
import { type Control, humanInControl, unlessTakeover } from './control.ts';
import { describeAction } from './describe.ts';
import { DeskhandError } from './errors.ts';
import type { Camera } from './screen/camera.ts';
import { markTargets } from './screen/mark.ts';

const defaultApprovalTimeoutMs = 300_000;
const maxWaiting = 100;

const typedSchema = z.object({
  text: z.string(),
  source: z.enum(['task', 'person', 'unknown']).describe('`unknown` came from neither the task nor a person'),
});

export const questionSchema = z.object({
  kind: z.enum(['approval', 'help']),
  reason: z.string(),
  actions: z.array(actionSchema).max(limits.actionsPerBatch),
  controls: z.array(z.string()).max(2).optional().describe('What the first action aims at, in words'),
  request: z
    .object({ method: z.string(), url: z.string(), fields: z.array(z.object({ name: z.string(), value: z.string() })) })
    .optional()
    .describe('A request that --hold has stopped'),
  typed: z.array(typedSchema).describe('What the agent has typed so far'),
});

export const answerSchema = z.object({
  decision: z.enum(['approved', 'denied', 'unanswered']),
  note: z.string().optional(),
  always: z.boolean().optional(),
});

export type Typed = z.infer<typeof typedSchema>;
export type Question = z.infer<typeof questionSchema>;
export type Answer = z.infer<typeof answerSchema>;
export type Pending = Question & { id: string; summary: string; expiresAt: string; screenshot?: Picture };

/** A person who agrees to text must see all of it. */
export function summarise({ actions, controls, request }: Pick<Question, 'actions' | 'controls' | 'request'>): string {
  if (request) return `send ${request.method} ${request.url}`;
  const inFull = (action: Action, index: number): string =>
    action.type === 'type' && action.text
      ? `type ${JSON.stringify(action.text)}`
      : describeAction(action, index === 0 ? controls : []);
  return actions.map(inFull).join(', then ') || 'carry on';
}

export class Approvals extends EventEmitter<{ asked: [Pending]; changed: [] }> {
  readonly #control: Control;
  readonly #camera: Camera;
  readonly #timeoutMs: number;
  readonly #waiting = new Map<
    string,
    { pending: Pending; settle: (answer: Answer) => void; fail: (error: Error) => void }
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
        if (pending.kind === 'help') settle({ decision: 'approved', ...(note && { note }) });
      }
    });
  }

  list(): Pending[] {
    return [...this.#waiting.values()].map(({ pending }) => pending);
  }

  get(id: string): Pending {
    const found = this.#waiting.get(id);
    if (found) return found.pending;
    throw new DeskhandError('not_found', 'Nothing waits under that id: it was answered, withdrawn, or timed out.');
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
    // A person who has taken over is there, however long they need.
    const timer = setTimeout(() => {
      if (this.#control.holder === 'agent') return resolve({ decision: 'unanswered' });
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
