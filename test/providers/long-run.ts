// A long conversation with no desktop, for the tests and the benchmark of its history.
import { History, type Payer } from '../../agent/history/history.ts';
import { budgetFor } from '../../agent/history/size.ts';
import { chooseModel } from '../../agent/models.ts';
import { systemPrompt } from '../../agent/prompt.ts';
import type { HistorySize, Reply, Usage } from '../../agent/provider.ts';
import { openConversation } from '../../agent/providers/index.ts';
import type { ModelOptions } from '../../agent/settings.ts';
import { toolsFor } from '../../agent/tools/index.ts';
import type { Picture } from '../../protocol/computer.ts';
import type { RecordedRequest, ServerName } from './index.ts';
import type { ScriptedReply, Seen } from './script.ts';

export const modes: [name: ServerName, store: boolean][] = [
  ['anthropic', true],
  ['openai', true],
  ['openai', false],
  ['gemini', true],
  ['gemini', false],
  ['chat-grid', true],
  ['chat-pixels', true],
];

export const task = 'Enter every invoice of "Zoë & Co".';
export const summary = 'Forty invoices are entered. '.repeat(70).trim();

export function asksForSummary(text: string): boolean {
  return text.includes('Reply with a summary');
}

/** A model that clicks somewhere new each turn, and whose summaries say nothing of the task. */
export function busyModel(name: ServerName): (seen: Seen) => ScriptedReply {
  return ({ turn, text, compaction }) => {
    if (asksForSummary(text) || (compaction && name === 'anthropic')) return { text: summary };
    return {
      reasoning: `Step ${turn} is to click the next row.`,
      calls: [{ type: 'click', x: turn % 60, y: turn % 37 }],
    };
  };
}

/** The share of all input tokens, those of summaries and compactions included, that came from the cache. */
export function cachedShare(requests: Pick<RecordedRequest, 'count'>[]): number {
  const counts = requests.flatMap(({ count }) => count ?? []);
  const read = counts.reduce((sum, each) => sum + each.cacheReadTokens, 0);
  return read / counts.reduce((sum, each) => sum + each.inputTokens + each.cacheWriteTokens, read);
}

type Server = { model: string; env: Record<string, string>; options: ModelOptions };
type Settings = { pictures: [Picture, ...Picture[]]; store?: boolean; budget?: Partial<HistorySize> };

export async function startLongRun(server: Server, { pictures, store = true, budget: limits }: Settings) {
  const { model, ...access } = chooseModel(server.model, server.env, server.options);
  const budget = { ...budgetFor(model), ...limits };
  const tools = toolsFor({}).map(({ spec }) => spec);
  const [first] = pictures;
  const settings = { ...access, system: systemPrompt, tools, computer: true, store, budget, pictureSize: first };
  const open = () => openConversation(model.provider, { ...settings, model: model.id, coordinates: model.coordinates });
  const history = new History(await open(), open, budget);
  const [notices, charged]: [string[], Usage[]] = [[], []];
  const payer: Payer = {
    signal: new AbortController().signal,
    notice: async (message) => void notices.push(message),
    charge: (usage) => void charged.push(usage),
  };
  history.keep([task]);
  history.say(task, first);
  let shown = 0;

  /** Takes turns. A person says `note` during the last. */
  async function turns(count: number, note?: string): Promise<Reply | undefined> {
    let reply: Reply | undefined;
    for (let turn = 1; turn <= count; turn++) {
      reply = await history.send(payer);
      notices.push(...reply.warnings);
      if (reply.kind !== 'calls') continue;
      const notes = note && turn === count ? [note] : [];
      history.keep(notes);
      const outcomes = reply.calls.map(() => ({ status: 'ok', text: 'OK' }) as const);
      history.answer({ outcomes, notes, picture: pictures[++shown % pictures.length] ?? first });
    }
    return reply;
  }

  return { history, budget, turns, notices, charged };
}
