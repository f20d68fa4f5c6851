// The loop: ask the model, do what it says, show it the result, until it has an answer or a limit is reached.
import { targetOf } from '../protocol/actions.ts';
import type { Observation } from '../protocol/computer.ts';
import { overtaken } from '../protocol/consent.ts';
import { hasShifted } from '../protocol/shift.ts';
import type { Trace } from '../trace/trace.ts';
import type { ActionTracer } from './action-tracer.ts';
import type { Budget } from './budget.ts';
import { RunEnding } from './ending.ts';
import { expectedTyping } from './expected-typing.ts';
import type { History } from './history/history.ts';
import type { Call, Feedback, Reply } from './provider.ts';
import type { Space } from './space.ts';
import { stuckWarning, StuckWatch } from './stuck.ts';
import type { Supervision } from './supervision.ts';
import type { Tool } from './tools/tool.ts';
import { notRun, screenAction, Turn } from './turn.ts';
import type { Verifier } from './verifier.ts';

type Parts = {
  history: History;
  tracer: ActionTracer;
  space: Space;
  people: Supervision;
  tools: Tool[];
  budget: Budget;
  verifier: Verifier;
  trace: Trace;
  signal: AbortSignal;
  /** Called in the same tick as the last look for a message, so that none can slip in between. */
  onAnswer: () => void;
};

const maxEmptyReplies = 4;
/** Something that changes slowly but for ever, such as a carousel, must not keep the model from acting at all. */
const maxSkipsInARow = 2;

export class Loop {
  readonly #parts: Parts;
  readonly #stuck = new StuckWatch();
  #skipsInARow = 0;
  #inputsSoFar = 0;
  /** How many of the things that people said the history has been given to keep. */
  #keptCount = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Gives the model's answer. Any other ending is thrown. */
  async run(opening: string[], aside?: string): Promise<string> {
    const { history, people, tracer, verifier, onAnswer } = this.#parts;
    history.keep([opening.join('\n\n')]);
    if (aside) history.keepRecord(aside);
    await this.#say(...(aside ? [aside] : []), ...opening);
    for (let empty = 0; ; ) {
      const reply = await this.#ask();
      if (reply.kind === 'refused') throw new RunEnding('failed', `The model refused: ${reply.text}`);
      empty = reply.kind === 'again' ? empty + 1 : 0;
      if (empty > maxEmptyReplies) {
        throw new RunEnding('limit', `The model sent ${empty} replies in a row with nothing to run.`);
      }
      if (reply.kind === 'again') continue;
      const now = await people.observe();
      if (reply.kind === 'calls') {
        history.answer(await this.#feedback(reply.calls, await this.#runCalls(reply.calls, now)));
      } else if (people.hasNews) await this.#say();
      else {
        const complaint = await verifier.judge(reply.text);
        await tracer.finish();
        if (complaint || people.hasNews) await this.#say(...(complaint ? [complaint] : []));
        else {
          onAnswer();
          return reply.text;
        }
      }
    }
  }

  #takeNews(): string[] {
    const { people, history } = this.#parts;
    history.keep(people.said.person.slice(this.#keptCount).map((text) => `The person then said: ${text}`));
    this.#keptCount = people.said.person.length;
    return people.takeNews();
  }

  async #say(...texts: string[]): Promise<void> {
    const { history, space, tracer } = this.#parts;
    const picture = await space.pictureToModel((await tracer.look()).picture);
    history.say([...texts, ...this.#takeNews()].join('\n\n'), picture);
  }

  async #ask(): Promise<Reply> {
    const { history, budget, tools, trace, signal } = this.#parts;
    signal.throwIfAborted();
    budget.assertAnotherTurn();
    await trace.record({ type: 'turn.started' });
    const start = performance.now();
    const reply = await history.send({
      signal,
      notice: (message) => this.#notice(message),
      charge: (usage) => {
        // A trace that cannot be written stops the run at its next line.
        trace.record({ type: 'charge', usage, costUsd: budget.charge(usage) }).catch(() => undefined);
        budget.assertAnotherTurn();
      },
    });
    const { text, reasoning, usage } = reply;
    const costUsd = budget.spend(usage);
    const durationMs = Math.round(performance.now() - start);
    trace.file.expectTyping(reply.kind === 'calls' ? expectedTyping(reply.calls, tools) : []);
    await trace.record({ type: 'turn', turn: budget.turns, text, reasoning, usage, costUsd, durationMs });
    for (const warning of reply.warnings) await this.#notice(warning);
    return reply;
  }

  async #runCalls(calls: Call[], now: Observation): ReturnType<Turn['run']> {
    if (this.#parts.people.hasNews) {
      await this.#notice('Dropped the actions that the model had planned before a person stepped in.');
      return { outcomes: notRun(calls, overtaken), notes: [] };
    }
    const stale = this.#skipsInARow < maxSkipsInARow && (await this.#isStale(calls, now));
    this.#skipsInARow = stale ? this.#skipsInARow + 1 : 0;
    if (stale) {
      await this.#notice('Skipped the turn: the screen changed around its target while the model was thinking.');
      const reason = 'the screen changed around the target since your screenshot. Look at the new one and aim again.';
      return { outcomes: notRun(calls, reason), notes: [] };
    }
    return new Turn(calls, { ...this.#parts, notice: (message) => this.#notice(message) }).run();
  }

  /** Looks at what came of a turn, and tells a model that is getting nowhere. */
  async #feedback(calls: Call[], { outcomes, notes }: Pick<Feedback, 'outcomes' | 'notes'>): Promise<Feedback> {
    const { tracer, people, space, trace, tools } = this.#parts;
    if (outcomes.every(({ status }) => status === 'ok')) trace.file.clear(() => true);
    let screen = await tracer.look();
    const sentInput = tracer.inputs > this.#inputsSoFar;
    this.#inputsSoFar = tracer.inputs;
    const verdict = people.hasNews ? 'fine' : await this.#stuck.judge(calls, outcomes, screen, sentInput);
    const advice = verdict === 'fine' ? [] : [verdict === 'warn' ? stuckWarning : await people.callForRescue()];
    if (verdict === 'warn') await this.#notice('Told the model that it is repeating itself.');
    if (verdict === 'stuck') screen = await tracer.look();
    const picture = await space.pictureToModel(screen.picture);
    const news = await tools.find((tool) => tool.news)?.news?.(tracer.computer);
    return {
      outcomes,
      notes: [...notes, ...(news?.notes ?? []), ...advice, ...this.#takeNews()],
      picture,
      url: news?.url,
    };
  }

  /** Whether the first spot aimed at looks different now. A model that waits first expects that, and is let be. */
  async #isStale(calls: Call[], now: Observation): Promise<boolean> {
    const { tracer, space } = this.#parts;
    const first = calls
      .flatMap(({ steps }) => steps)
      .flatMap((step) => screenAction(step, space) ?? [])
      .find((action) => action.type === 'wait' || targetOf(action));
    const target = first && targetOf(first);
    const { seen } = tracer;
    return target !== undefined && seen !== undefined && hasShifted(seen, now, target);
  }

  #notice(message: string): Promise<void> {
    return this.#parts.trace.record({ type: 'notice', message });
  }
}
