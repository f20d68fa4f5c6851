// What every adapter keeps track of: the input of the next request, the calls that await results, and the history's size.
import type { TabInfo } from '../../protocol/browser.ts';
import type { Picture } from '../../protocol/computer.ts';
import { tokensIn } from '../../trace/events.ts';
import type { Feedback, HistorySize, Usage } from '../provider.ts';
import { wellFormed } from './requests.ts';
import { withTabs } from './tabs.ts';

/** Every vendor's form of an image has one value that starts like this. */
const imageMark = /:"(data:)?image\/png/g;

/** If the vendor stores the history, `input` is only what is new since `previousId`. Otherwise it is all of it. */
export class Transcript<Item, Call extends object> {
  previousId: string | undefined;
  /** The last screenshot that the model has. */
  shown: Picture | undefined;
  /** Whether results tell the browser's tabs in words. */
  tellsTabs = true;
  #tabs: TabInfo[] = [];
  #isStored: boolean;
  /** The first exchange, kept until the vendor has shown that it stores it. */
  #unproven: Item[] | undefined;
  #items: Item[] = [];
  #openCalls: Call[] = [];
  #images = 0;
  #bytes = 0;

  constructor(isStored: boolean) {
    this.#isStored = isStored;
  }

  get isStored(): boolean {
    return this.#isStored;
  }

  /** Whether the next reply that is kept might have to be sent back. */
  get mayBeReplayed(): boolean {
    return !this.#isStored || this.previousId === undefined;
  }

  /** For a vendor that turns out to store nothing. It returns whether the input is now the whole history. */
  stopStoring(): boolean {
    if (!this.#unproven) return false;
    this.#items.unshift(...wellFormed(this.#unproven));
    this.#bytes += Buffer.byteLength(JSON.stringify(this.#unproven));
    this.#isStored = false;
    this.#unproven = undefined;
    this.previousId = undefined;
    return true;
  }

  get input(): Item[] {
    this.#assertAnswered();
    return this.#items;
  }

  add(items: Item[], shown = this.shown): void {
    this.#assertAnswered();
    const json = JSON.stringify(items);
    this.#images += json.match(imageMark)?.length ?? 0;
    this.#bytes += Buffer.byteLength(json);
    this.#items.push(...wellFormed(items));
    this.shown = shown;
  }

  answer(feedback: Feedback, write: (calls: Call[], feedback: Feedback, shown: Picture | undefined) => Item[]): void {
    const outcomes = feedback.outcomes.map((outcome, index) => {
      const [call = {}, known] = [this.#openCalls[index], this.#tabs];
      this.#tabs = outcome.browser?.tabs ?? known;
      return this.tellsTabs && 'name' in call ? withTabs(String(call.name), outcome, known) : outcome;
    });
    const items = write(this.#openCalls, { ...feedback, outcomes }, this.shown);
    this.#openCalls = [];
    this.add(items, feedback.picture);
  }

  /** Goes on from this reply. After one that is not kept, the next request branches from the reply before it. */
  keep(output: Item[], calls: Call[], id?: string | null): void {
    if (this.#isStored) {
      this.#unproven = this.mayBeReplayed ? [...this.#items, ...output] : undefined;
      this.previousId = id ?? undefined;
      this.#items = [];
      this.#bytes = 0;
    } else this.add(output);
    this.#openCalls = calls;
  }

  /** For when the vendor has replaced everything so far with a summary. */
  clear(): void {
    this.#items = [];
    this.#images = 0;
    this.#bytes = 0;
    this.shown = undefined;
    this.#tabs = [];
  }

  /** `usage` is the latest reply's. */
  size(usage: Usage): HistorySize {
    return { tokens: tokensIn(usage) + usage.outputTokens, images: this.#images, bytes: this.#bytes };
  }

  #assertAnswered(): void {
    if (this.#openCalls.length > 0) throw new Error("The last reply's calls must be answered first.");
  }
}
