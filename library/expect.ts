// Assertions that look again until they hold. They are plain promises, so any test runner can use them.
import { basename, dirname, join } from 'node:path';
import { codeOf, DeskhandError, usageError } from '../base/errors.ts';
import { factsOf, readInput, writeOutput } from '../base/files.ts';
import { quoteUpTo, tidy } from '../base/text.ts';
import { describeLine, firstMissing, parseTree } from './aria-pattern.ts';
import { Claimant, type Condition, type Verdict, type WhereOptions } from './claim.ts';
import type { Desktop } from './desktop.ts';
import { returnFocus } from './entries.ts';
import { Locator } from './locator.ts';
import { compare } from './pictures.ts';
import { type ScreenshotOptions, steadyPicture, takePicture } from './screenshots.ts';
import { cannotTell, type Match, notOne, type Seen } from './seen.ts';
import type { NotYet, TimeoutOption } from './waiter.ts';

const show = (text: string | RegExp): string => (typeof text === 'string' ? quoteUpTo(300, text) : String(text));

const unreadable = (message: string): NotYet => cannotTell({ code: 'timeout', message });

const stateVerdict = (state: string, holds: boolean, summary: string): Verdict => ({
  holds,
  seen: `it was ${holds ? '' : 'not '}${state}`,
  details: [`Found: ${summary}`],
});

export class Assertions {
  readonly #subject: Locator | Desktop;
  readonly #negated: boolean;
  readonly #condition: Condition | undefined;
  readonly #claimant: Claimant;

  constructor(subject: Locator | Desktop, negated = false, condition?: Condition) {
    this.#subject = subject;
    this.#negated = negated;
    this.#condition = condition;
    this.#claimant = new Claimant(subject, negated, condition);
  }

  /** Whether not finding something is an answer, which takes a place that can be seen. */
  get #goesByAbsence(): boolean {
    return this.#negated || this.#condition !== undefined;
  }

  get not(): Assertions {
    return new Assertions(this.#subject, !this.#negated, this.#condition);
  }

  /**
   * At least one match is in view. Negated, it also fails on a match that is scrolled away, unless that was seen in
   * view before. `anywhere` settles either way whether such matches count.
   */
  toBeVisible(options: WhereOptions = {}): Promise<void> {
    const { anywhere = this.#goesByAbsence || undefined } = options;
    const how = { thorough: this.#goesByAbsence, optional: this.#condition !== undefined };
    const judge = (seen: Seen): Verdict => {
      const match = seen.matches.find(
        ({ away }) => !away?.wasInView || options.anywhere || this.#condition || !this.#negated,
      );
      if (!match) return { ...notOne({ ...seen, count: 0 }), holds: false };
      const details = match.away && this.#negated ? ['If being out of view is enough, add anywhere: false.'] : [];
      return { holds: true, seen: `found ${match.away ? `${match.title}, scrolled away` : match.summary}`, details };
    };
    return this.#claimant.ofMatches('be visible', { ...options, anywhere }, judge, how, 0);
  }

  /** It counts the matches in view. With `anywhere`, and for a count of 0, also those that are scrolled away. */
  toHaveCount(count: number, options: WhereOptions = {}): Promise<void> {
    const { anywhere = count === 0 || this.#condition !== undefined || undefined } = options;
    const judge = ({ count: found, matches, doubt }: Seen): Verdict | NotYet =>
      doubt && found <= count
        ? cannotTell(doubt)
        : {
            holds: found === count,
            seen: `found ${found || 'none'}`,
            details: matches
              .slice(0, 10)
              .map(({ summary, title, away }) => `- ${away ? `${title}, scrolled away` : summary}`),
          };
    return this.#claimant.ofMatches(
      `have ${count} ${count === 1 ? 'match' : 'matches'}`,
      { ...options, anywhere },
      judge,
      { thorough: count > 0 || !this.#negated, optional: this.#condition !== undefined },
      count,
    );
  }

  /** All of its text, with runs of white space as one space. */
  toHaveText(expected: string | RegExp, options?: WhereOptions): Promise<void> {
    return this.#ofText(`have the text ${show(expected)}`, options, (text) => ({
      holds: typeof expected === 'string' ? tidy(text) === tidy(expected) : text.search(expected) !== -1,
      seen: `its text was ${show(text)}`,
    }));
  }

  toContainText(expected: string, options?: WhereOptions): Promise<void> {
    return this.#ofText(`contain the text ${show(expected)}`, options, (text) => ({
      holds: tidy(text).includes(tidy(expected)),
      seen: `its text was ${show(text)}`,
    }));
  }

  toHaveValue(expected: string | RegExp, options?: WhereOptions): Promise<void> {
    return this.#claimant.ofExact(`have the value ${show(expected)}`, options, ({ ref, value, summary }) => {
      if (value === undefined) return unreadable(`${summary} has no value that can be read`);
      // Whoever checks a value has said what it is to be.
      this.#subject.waiter.form.entries.delete(ref);
      return {
        holds: typeof expected === 'string' ? value === expected : value.search(expected) !== -1,
        seen: `its value was ${show(value)}`,
      };
    });
  }

  toBeSelected(options?: WhereOptions): Promise<void> {
    return this.#ofState('selected', options, ({ selectable, role }) => selectable === true || role === 'tab');
  }

  toBeExpanded(options?: WhereOptions): Promise<void> {
    return this.#ofState('expanded', options, ({ expandable, role }) => expandable === true || role === 'combobox');
  }

  async toBeFocused(options?: WhereOptions): Promise<void> {
    await this.#subject.waiter.whenFree(() => returnFocus(this.#subject.waiter));
    return this.#ofState('focused', options, ({ source }) => source === 'tree');
  }

  /** Lacking a state is an answer only from a control that could have it. */
  #ofState(
    state: 'selected' | 'expanded' | 'focused',
    options: WhereOptions | undefined,
    couldHave: (match: Match) => boolean,
  ): Promise<void> {
    return this.#claimant.ofOne(`be ${state}`, options, (match) =>
      match[state] || couldHave(match)
        ? stateVerdict(state, match[state] === true, match.summary)
        : unreadable(`${match.summary} does not report whether it is ${state}`),
    );
  }

  toBeChecked(options?: WhereOptions): Promise<void> {
    const subject = this.#subject;
    const box =
      subject instanceof Locator ? new Locator(subject.waiter, { ...subject.target, part: 'toggle' }) : subject;
    return new Assertions(box, this.#negated, this.#condition).#claimant.ofOne(
      'be checked',
      options,
      ({ checked, source, summary }) =>
        checked === undefined || (checked === 'mixed' && source === 'ocr')
          ? unreadable(`${summary} ${checked ? 'does not show whether it is checked' : 'cannot be checked'}`)
          : stateVerdict('checked', checked === true, summary),
    );
  }

  toBeEnabled(options?: WhereOptions): Promise<void> {
    return this.#claimant.ofOne('be enabled', options, ({ disabled, source, summary }) =>
      source === 'tree'
        ? stateVerdict('enabled', !disabled, summary)
        : unreadable('it is read from pixels, which do not show whether a control is enabled'),
    );
  }

  /** The pattern's lines must appear in its order and nesting. Names and values can be /regular expressions/. */
  async toMatchAriaSnapshot(pattern: string, options?: TimeoutOption): Promise<void> {
    const lines = parseTree(pattern);
    if (lines.length === 0)
      throw usageError('The snapshot is empty, so it would match anything. Give at least one line.');
    const subject = this.#subject;
    if (pattern.includes('[focused')) await subject.waiter.whenFree(() => returnFocus(subject.waiter));
    const judge = (tree: string): Verdict => {
      const missing = firstMissing(lines, parseTree(tree));
      const details = ['The tree:', ...tree.trimEnd().split('\n').slice(0, 80)];
      return {
        holds: !missing,
        seen: missing ? `found no ${describeLine(missing)} at that place in the tree` : 'it matched',
        details,
      };
    };
    if (subject instanceof Locator) {
      const ofMatch = ({ tree = '', doubt }: Match): Verdict | NotYet =>
        doubt && this.#goesByAbsence ? cannotTell(doubt) : judge(tree);
      return this.#claimant.ofOne('match the snapshot', options, ofMatch, { tree: true });
    }
    return this.#claimant.until('match the snapshot', options, async () => {
      const verdict = judge(await subject.waiter.query('snapshot', { refs: false }));
      const doubt = this.#goesByAbsence && (await subject.find({ role: 'window' }).look()).doubt;
      return doubt ? cannotTell(doubt) : verdict;
    });
  }

  /** `path` is a PNG. If it is missing it is written, and the assertion fails, so that somebody looks at it. */
  async toHaveScreenshot(path: string, options: ScreenshotOptions = {}): Promise<void> {
    const { update = process.env.DESKHAND_UPDATE_SNAPSHOTS === '1', outDir = dirname(path) } = options;
    const exists = await factsOf(path);
    if (!exists && this.#negated)
      throw new DeskhandError(
        'expect_failed',
        `${path} does not exist, so there is no picture to compare the screen with.`,
      );
    if (!exists || (update && !this.#negated)) {
      await writeOutput(path, await steadyPicture(this.#subject, options));
      if (update) return;
      throw new DeskhandError(
        'expect_failed',
        `${path} did not exist, and has been written. Check that the picture is right, then run again.`,
      );
    }
    const expected = await readInput(path);
    let last: { png: Buffer; diff?: () => Promise<Buffer> } | undefined;
    await this.#claimant
      .until(`look like ${path}`, options, async () => {
        const { png, masks } = await takePicture(this.#subject, options);
        const difference = await compare(expected, png, masks, options);
        last = { png, ...difference };
        return { holds: !difference, seen: difference?.fault ?? 'it looked the same' };
      })
      .catch(async (error: Error) => {
        if (!last || this.#goesByAbsence || codeOf(error) !== 'expect_failed') throw error;
        const stem = join(outDir, basename(path).replace(/\.png$/i, ''));
        await writeOutput(`${stem}-actual.png`, last.png);
        if (last.diff) await writeOutput(`${stem}-diff.png`, await last.diff());
        throw new DeskhandError(
          'expect_failed',
          `${error.message}\n  See ${stem}-${last.diff ? 'diff' : 'actual'}.png`,
        );
      });
  }

  #ofText(claim: string, options: WhereOptions | undefined, judge: (text: string) => Verdict): Promise<void> {
    return this.#claimant.ofExact(claim, options, ({ text, doubt }) => (doubt ? cannotTell(doubt) : judge(text)));
  }
}

export function expect(subject: Locator | Desktop): Assertions {
  return new Assertions(subject);
}
