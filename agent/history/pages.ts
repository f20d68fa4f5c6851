// What a history has to know of web pages: how much of one fits, and what its refs stood for.
import { shorten } from '../../base/text.ts';
import { browserLimits, type TabInfo } from '../../protocol/browser.ts';
import type { Outcome } from '../provider.ts';
import { describeTabs } from '../providers/tabs.ts';

/** A page's tree is denser than prose. */
const charactersPerToken = 3;
/** Of the budget, for one turn's reads. A small context has about this much room above it. */
const readShare = 0.15;
const fewestCharacters = 1000;
/** A read ends with its remarks, such as that a frame could not be read. */
const tailCharacters = 400;
const keptRefs = 2000;

const lengthOf = ({ browser, text }: Outcome): number => (browser ? text.length : 0);

export const pageTokens = (outcomes: Outcome[]): number =>
  Math.round(outcomes.reduce((sum, outcome) => sum + lengthOf(outcome), 0) / charactersPerToken);

/** Cuts fall between lines where there are any, as half a line could pass for a whole value. */
function cut(text: string, room: number): string {
  const lineEnd = text.lastIndexOf('\n', room - tailCharacters);
  const head = lineEnd > room / 4 ? text.slice(0, lineEnd) : shorten(text.slice(0, room), room - tailCharacters);
  const tail = text.slice(-tailCharacters).replace(/^[^\n]*\n?/, '');
  const advice = 'Use find, read_page with a ref, or read_screen if you have it, which can go on after a cut.';
  const gap = `(${text.length - head.length - tail.length} characters do not fit here. ${advice})`;
  return [head, gap, tail].filter(Boolean).join('\n');
}

/** With a small budget of `tokens`, a turn's long reads share the room that there is. */
export function withPagesCut(outcomes: Outcome[], tokens: number): Outcome[] {
  let room = Math.round(tokens * readShare * charactersPerToken);
  if (room >= browserLimits.readCharacters) return outcomes;
  const fitted = [...outcomes];
  const reads = [...outcomes.entries()].filter(([, { browser }]) => browser);
  for (const [done, [index, outcome]] of reads.toSorted(([, a], [, b]) => lengthOf(a) - lengthOf(b)).entries()) {
    const share = Math.max(fewestCharacters, Math.floor(room / (reads.length - done)));
    if (outcome.text.length > share) fitted[index] = { ...outcome, text: cut(outcome.text, share) };
    room -= Math.min(share, outcome.text.length);
  }
  return fitted;
}

/** A ref means nothing to a model once the read that gave it has been cleared. */
export class PageMemory {
  readonly #titles = new Map<string, string>();
  #tabs: TabInfo[] = [];

  note({ browser, text }: Outcome): void {
    if (!browser) return;
    this.#tabs = browser.tabs;
    for (const [, title = '', ref = ''] of text.matchAll(/^[ \t-]*(\w+(?: "(?:[^"\\\n]|\\.)*")?) \[(ref_\d+)]/gm)) {
      this.#titles.delete(ref);
      // A slice of a string keeps all of it alive.
      this.#titles.set(Buffer.from(ref).toString(), Buffer.from(shorten(title, 80)).toString());
    }
    for (const ref of [...this.#titles.keys()].slice(0, -keptRefs)) this.#titles.delete(ref);
  }

  /** A call's input as JSON, with each element named. */
  withTitles(json: string): string {
    return json.replaceAll(/\{(?:"type":"ref",)?"ref":"(ref_\d+)"(?:,"type":"ref")?}/g, (target, ref: string) => {
      const title = this.#titles.get(ref);
      return title ? `${title} [${ref}]` : target;
    });
  }

  /** Empty if the browser has not been used. */
  get tabs(): string {
    return this.#tabs.length === 0 ? '' : describeTabs(this.#tabs);
  }
}
