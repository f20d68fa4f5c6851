// Keeps a conversation within its budget. Turns are never edited: a summary replaces all of them at once.
import type { Picture } from '../../protocol/computer.ts';
import {
  type Conversation,
  type Feedback,
  type HistorySize,
  type Outcome,
  ProviderError,
  type Reply,
  type Usage,
} from '../provider.ts';
import { sendWithRetries } from '../retry.ts';
import { Memory, summaryRequest } from './memory.ts';
import { pageTokens, withPagesCut } from './pages.ts';
import { describeSize, fullness } from './size.ts';

/** The run that a request is made for. A history can outlive one, and serve its follow-up. */
export type Payer = {
  signal: AbortSignal;
  notice: (message: string) => Promise<void>;
  /** Counts a request that is not a turn. It throws if no more may be spent. */
  charge: (usage: Usage) => void;
};

type Opener = () => Promise<Conversation>;

const empty: HistorySize = { tokens: 0, images: 0, bytes: 0 };
/** A task that fills the budget by itself must not cost a summary on every turn. */
const fewestTurns = 3;
const summaryAttempts = 2;
const notNow: Outcome = { status: 'failed', text: 'Not executed: write the summary first.' };

/** Whether another conversation may succeed where this one failed. */
function isRecoverable(error: unknown): error is ProviderError {
  return error instanceof ProviderError && error.code === 'provider_error' && error.trouble !== 'denied';
}

export class History {
  readonly #open: Opener;
  readonly #budget: HistorySize;
  readonly #memory = new Memory();
  #conversation: Conversation;
  #picture: Picture | undefined;
  #size = empty;
  /** Replies since the history last shrank. */
  #turns = 0;
  /** The share of the budget that this server has turned out to take. */
  #share = 1;
  #mayCompact = true;
  #isJustCompacted = false;
  #hasAskedForSummary = false;
  #owesReminder = false;

  constructor(conversation: Conversation, open: Opener, budget: HistorySize) {
    this.#conversation = conversation;
    this.#open = open;
    this.#budget = budget;
  }

  /** These words reach the model again, exactly, each time that the history shrinks. */
  keep(words: string[]): void {
    this.#memory.keep(words);
  }

  /** So does this record of earlier runs. */
  keepRecord(record: string): void {
    this.#memory.keepRecord(record);
  }

  say(text: string, picture: Picture): void {
    this.#memory.noteSaid(text);
    this.#picture = picture;
    this.#conversation.say([...this.#takeReminder(), text].join('\n\n'), picture);
  }

  answer(feedback: Feedback): void {
    this.#memory.noteFeedback(feedback);
    this.#picture = feedback.picture;
    const outcomes = withPagesCut(feedback.outcomes, this.#budget.tokens * this.#share);
    // A page can add more in one turn than the room that the budget leaves, so it counts before it is sent.
    this.#size = { ...this.#size, tokens: this.#size.tokens + pageTokens(outcomes) };
    // The request goes with the results, as not every vendor takes a message straight after them.
    this.#hasAskedForSummary = this.#isDue && !this.#canCompact;
    const notes = [...this.#takeReminder(), ...feedback.notes, ...(this.#hasAskedForSummary ? [summaryRequest] : [])];
    this.#conversation.answer({ ...feedback, outcomes, notes });
  }

  /** Gets the model's next reply, with whatever retries and shrinking that takes. */
  async send(payer: Payer): Promise<Reply> {
    if (this.#isDue && !(await this.#compact(payer))) await this.#restart(payer);
    for (const reminder of this.#takeReminder()) this.#tell(reminder);
    const reply = await this.#request(payer).catch(async (error: unknown) => {
      await this.#recover(error, payer);
      return this.#request(payer);
    });
    this.#memory.noteReply(reply);
    this.#isJustCompacted = false;
    if (reply.compacted) {
      await payer.notice(`The provider compacted a history of ${describeSize(this.#size)}.`);
      this.#owesReminder = true;
    }
    this.#size = reply.size ?? this.#size;
    this.#turns++;
    return reply;
  }

  get #isDue(): boolean {
    return this.#turns >= fewestTurns && fullness(this.#size, this.#budget) >= this.#share;
  }

  get #canCompact(): boolean {
    return this.#mayCompact && this.#conversation.compact !== undefined;
  }

  #takeReminder(): string[] {
    const isOwed = this.#owesReminder;
    this.#owesReminder = false;
    return isOwed ? [this.#memory.reminder()] : [];
  }

  #request({ signal, notice }: Payer): Promise<Reply> {
    return sendWithRetries(this.#conversation, signal, notice);
  }

  #tell(text: string): void {
    if (!this.#picture) throw new Error('The model must be given its task first.');
    this.#conversation.say(text, this.#picture);
  }

  /** At four characters a token, the steps take up to a quarter of the budget. */
  #briefing(withSummary: boolean): string {
    return this.#memory.briefing(this.#budget.tokens * this.#share, withSummary);
  }

  #shrank(): void {
    this.#size = empty;
    this.#turns = 0;
    this.#hasAskedForSummary = false;
    this.#owesReminder = false;
  }

  async #reopen(...more: string[]): Promise<void> {
    this.#conversation = await this.#open();
    this.#shrank();
    this.#tell([this.#briefing(true), ...more].join('\n\n'));
  }

  /** Shrinks the history in the vendor's own way, if it has one and that works. */
  async #compact(payer: Payer): Promise<boolean> {
    const compact = this.#conversation.compact?.bind(this.#conversation);
    if (!compact || !this.#mayCompact) return false;
    const send = (signal: AbortSignal): Promise<Reply> => compact(summaryRequest, signal);
    const reply = await sendWithRetries({ send }, payer.signal, payer.notice).catch(async (error: unknown) => {
      if (!(error instanceof ProviderError)) throw error;
      this.#mayCompact = error.retryable || error.trouble === 'overflow';
      await payer.notice(`Could not compact the history: ${error.message}`);
    });
    if (!reply) return false;
    payer.charge(reply.usage);
    if (!reply.compacted) {
      await payer.notice('Could not compact the history: the provider gave no summary.');
      return false;
    }
    await payer.notice(`The provider compacted a history of ${describeSize(this.#size)}.`);
    this.#memory.noteSummary(reply.text);
    this.#shrank();
    this.#tell(this.#briefing(false));
    this.#isJustCompacted = true;
    return true;
  }

  async #restart(payer: Payer, size = this.#size): Promise<void> {
    if (!this.#hasAskedForSummary) this.#tell(summaryRequest);
    const summary = await this.#summary(payer).catch(async (error: unknown) => {
      if (!isRecoverable(error)) throw error;
      if (error.usage) payer.charge(error.usage);
      if (error.trouble === 'overflow') this.#makeRoom();
      await payer.notice(`Could not get a summary: ${error.message}`);
    });
    if (summary) this.#memory.noteSummary(summary);
    await this.#reopen();
    const source = summary ? "the model's summary" : 'the record of its latest steps, as the model gave no summary';
    await payer.notice(`Restarted a history of ${describeSize(size)} from ${source}.`);
  }

  async #summary(payer: Payer): Promise<string | undefined> {
    for (let attempt = 1; attempt <= summaryAttempts; attempt++) {
      const { kind, text, calls, usage } = await this.#request(payer);
      payer.charge(usage);
      if (kind === 'final') return text;
      if (kind === 'refused') break;
      if (kind === 'calls' && this.#picture) {
        const outcomes = calls.map((_, index): Outcome => (index === 0 ? notNow : { ...notNow, status: 'skipped' }));
        this.#conversation.answer({ outcomes, notes: [summaryRequest], picture: this.#picture });
      }
    }
    return undefined;
  }

  /** Shrinks earlier from now on. The floor is for an overflow that one huge result caused. */
  #makeRoom(): void {
    if (this.#turns > 0) this.#share = Math.max(0.1, Math.min(this.#share, 0.8 * fullness(this.#size, this.#budget)));
  }

  /** A history that the server will not take cannot be summarised, so a new conversation summarises our record of it. */
  async #recover(error: unknown, payer: Payer): Promise<void> {
    if (!isRecoverable(error) || error.retryable) throw error;
    if (error.usage) payer.charge(error.usage);
    if (this.#isJustCompacted) {
      this.#mayCompact = false;
      await payer.notice(`Restarted from the summary, as the compacted history was not taken: ${error.message}`);
      return this.#reopen();
    }
    if (error.trouble !== 'overflow' || this.#turns === 0) throw error;
    const size = this.#size;
    await payer.notice('The history no longer fits in a request to this model, so it will be shrunk sooner.');
    this.#makeRoom();
    await this.#reopen(summaryRequest);
    this.#hasAskedForSummary = true;
    return this.#restart(payer, size);
  }
}
