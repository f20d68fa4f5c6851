// Has a model judge a case, in a conversation of its own that has no desktop.
import { join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { factsOf, writeOutput } from '../../base/files.ts';
import { anySignal } from '../../base/poll.ts';
import { loadSharp } from '../../base/sharp.ts';
import { shorten } from '../../base/text.ts';
import type { Judgement } from '../../trace/judgement.ts';
import { Budget, type Limits } from '../budget.ts';
import { endingOf, RunEnding } from '../ending.ts';
import type { Model } from '../models.ts';
import { type Outcome, ProviderError } from '../provider.ts';
import { openConversation } from '../providers/index.ts';
import { sendWithRetries } from '../retry.ts';
import { Space } from '../space.ts';
import { type Case, judgePrompt } from './briefing.ts';
import { Hearing, judgeTools, type Ruling } from './hearing.ts';

export type JudgeOptions = Limits & {
  model: Model;
  apiKey: string;
  baseUrl?: string;
  store?: boolean;
  /** The folder that is to hold the frames which it cites. */
  out: string;
  signal?: AbortSignal;
  /** That of a run, which then pays for the judge too. */
  payer?: Pick<Budget, 'charge' | 'assertMoneyLeft'>;
  onProgress: (message: string) => Promise<void> | void;
};

const defaults = { maxTurns: 12, timeoutMs: 600_000 };
const secondChances = 2;

const undecided = (reason: string): Ruling => ({ verdict: 'cannot_tell', reasons: [shorten(reason, 1000)], cited: [] });

async function hear(
  given: Case,
  options: JudgeOptions & typeof defaults,
  budget: Budget,
  signal: AbortSignal,
): Promise<Ruling> {
  const { model, apiKey, baseUrl, store = true, payer, maxTurns } = options;
  const tell = async (message: string): Promise<void> => options.onProgress(message);
  const { width, height } = await (await loadSharp())(await given.record.frames.at(-1)?.read()).metadata();
  const { pictureSize } = new Space({ width, height }, model);
  const hearing = new Hearing(given, model, pictureSize);
  const { id, provider, coordinates, effort, hosting } = model;
  const settings = { model: id, apiKey, baseUrl, hosting, coordinates, effort, store, pictureSize };
  const conversation = await openConversation(provider, {
    ...settings,
    system: judgePrompt,
    tools: judgeTools,
    computer: false,
  });
  const opening = await hearing.opening(maxTurns);
  for (const { text, picture } of opening) conversation.say(text, picture);
  const picture = opening.at(-1)?.picture ?? { ...pictureSize, png: Buffer.alloc(0) };
  await tell(`Asking ${id} to judge.`);
  for (let misses = 0; ; ) {
    signal.throwIfAborted();
    payer?.assertMoneyLeft();
    budget.assertAnotherTurn();
    const { kind, text, calls, usage, warnings } = await sendWithRetries(conversation, signal, tell);
    budget.spend(usage);
    payer?.charge(usage);
    for (const warning of warnings) await tell(warning);
    if (kind === 'refused') return undecided(`The judge refused: ${text}`);
    if (kind === 'again') continue;
    const outcomes: Outcome[] = [];
    for (const call of calls) outcomes.push(await hearing.answer(call, calls.length === 1));
    if (hearing.ruling) return hearing.ruling;
    const complaint =
      kind === 'final'
        ? 'Words are no verdict. Call give_verdict.'
        : outcomes.find(({ status }) => status !== 'ok')?.text;
    if (complaint && ++misses > secondChances)
      return undecided(`The judge gave no usable answer in ${misses} tries. The last time: ${complaint}`);
    const count = outcomes.flatMap(({ pictures = [] }) => pictures).length;
    const looks = count > 0 ? `it looks at ${count} more ${count === 1 ? 'frame' : 'frames'}.` : 'it reads on.';
    await tell(`Judge, turn ${budget.turns}: ${complaint ? `it is asked again. ${complaint}` : looks}`);
    const notes = budget.turns === maxTurns - 1 ? ['Your next reply is your last: call give_verdict.'] : [];
    if (kind === 'calls') conversation.answer({ outcomes, notes, picture });
    else conversation.say(`${complaint} This is the record's last frame again.`, picture);
  }
}

/** It resolves however the judge ends. One that is stopped cannot tell. */
export async function judge(given: Case, options: JudgeOptions): Promise<Judgement> {
  const { model, out, payer, maxCostUsd, maxTurns = defaults.maxTurns, timeoutMs = defaults.timeoutMs } = options;
  const budget = new Budget({ maxTurns, timeoutMs, maxCostUsd, advice: options.advice }, model);
  const signal = anySignal([budget.signal, options.signal]);
  let outcome: Pick<Judgement, 'verdict' | 'reasons' | 'frames' | 'stopped'>;
  budget.startClock();
  try {
    const { cited, ...ruling } = await hear(given, { ...options, maxTurns, timeoutMs }, budget, signal);
    for (const frame of cited) {
      const path = join(out, frame.screenshot);
      if (!(await factsOf(path))) await writeOutput(path, await frame.read());
    }
    outcome = { ...ruling, frames: cited.map(({ id, screenshot, shows }) => ({ frame: id, screenshot, shows })) };
  } catch (error) {
    if (error instanceof ProviderError && error.usage) for (const each of [budget, payer]) each?.charge(error.usage);
    const cause = endingOf(signal) ?? error;
    const status = cause instanceof RunEnding ? cause.status : 'error';
    const stopped = status === 'limit' || status === 'cancelled' ? status : 'error';
    outcome = { verdict: 'cannot_tell', reasons: [messageOf(cause)], frames: [], stopped };
  } finally {
    budget.stopClock();
  }
  return { ...outcome, model: model.id, turns: budget.turns, usage: budget.usage, costUsd: budget.costUsd };
}
