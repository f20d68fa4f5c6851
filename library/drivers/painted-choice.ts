// Picks an option of a drop-down list, or an item of a list, that was found in pixels.
import { DeskhandError } from '../../base/errors.ts';
import { centreOf, contains, grow } from '../../base/geometry.ts';
import { poll } from '../../base/poll.ts';
import { quote } from '../../base/text.ts';
import type { Action } from '../../protocol/actions.ts';
import { matches, type Target, whole } from '../../protocol/targets.ts';
import { aimAt, type Ready } from '../aim.ts';
import { enter } from '../entries.ts';
import { look, type Match } from '../seen.ts';
import { NotYet } from '../waiter.ts';
import { key, peek, send, type Work } from '../watch.ts';

const openingMs = 700;
const blankHeight = 60;

export const pathMark = ' > ';
/** Qt and pages open a branch with the first, and GTK with the others. */
export const expandingKeys = ['Right', 'plus', 'shift+Right'];

const bySight = (text: string): Target => ({ text: whole(text), by: 'pixels' });

/** A row's colour may have another reason than that it is selected, so it is clicked in any case. */
async function click({ waiter, options }: Work, target: Target): Promise<Match> {
  const plan = ({ point }: Ready): Action[] => [{ type: 'click', ...point }];
  return (await aimAt(waiter, target, options, { verb: 'click', purpose: 'enters', plan })).match;
}

/** The rows that follow a branch, up to the next that is not indented further. */
async function rowsUnder({ waiter, match }: Work, { box }: Match): Promise<Match[]> {
  const { matches: rows } = await look(waiter, { role: 'text', within: { ref: match.ref } }, { all: true });
  const below = rows.filter((row) => row.box.y > box.y + box.height / 2 && row.box.width > box.height);
  const end = below.findIndex((row) => row.box.x <= box.x + 2);
  return below.slice(0, end === -1 ? undefined : end);
}

/** Opens each branch of a path, and gives the row at its end. */
async function follow(list: Work, [first = '', ...rest]: string[]): Promise<Target> {
  let target: Target = { ...bySight(first), within: { ref: list.match.ref } };
  for (const next of rest) {
    const branch = await click(list, target);
    for (const keys of expandingKeys)
      if ((await rowsUnder(list, branch)).length === 0) await send(list, [key(keys)], { quick: false });
    const rows = await rowsUnder(list, branch);
    const [row, second] = rows.filter(
      ({ text, box }) => matches(whole(next), text) && Math.abs(box.x - (rows[0]?.box.x ?? 0)) <= 2,
    );
    if (!row || second)
      throw new DeskhandError(
        row ? 'ambiguous' : 'not_found',
        `${branch.summary} shows ${row ? 'more than one' : 'no'} ${quote(next)} under it.`,
      );
    target = { ref: row.ref };
  }
  return target;
}

async function awaitChosen(
  work: Work,
  option: string,
  target: Target,
  isChosen: (match: Match) => boolean,
): Promise<void> {
  const { waiter, match, options } = work;
  await waiter.until(`select ${quote(option)} in ${match.summary}`, options, async () => {
    const seen = await look(waiter, target, { all: true });
    // The option was made sure of in the list, so one reading of the closed box is enough.
    const isShown = async (): Promise<boolean> => matches(whole(option), (await peek(work)).control?.value);
    return (
      seen.matches.some(isChosen) ||
      (await isShown()) ||
      new NotYet('it does not show as chosen after the click', 'no_effect')
    );
  });
}

/** GTK opens a list with its chosen row under the pointer, even if that leaves most of the list empty. */
async function fillPopup({ waiter, epoch }: Work, target: Target): Promise<void> {
  let top: string | undefined;
  for (let turns = 0; turns < 10 && target.inPopup; turns++) {
    const {
      count,
      panes: [pane],
    } = await look(waiter, target);
    const [row] = pane?.rows ?? [];
    if (pane && row && row.y - pane.view.y > blankHeight) top = row.text;
    if (count > 0 || !pane || row?.text !== top) return;
    await waiter.perform([{ type: 'scroll', ...pane.at, dy: 10 }], epoch, { resumes: false, aside: true });
  }
}

export async function pickBySight(work: Work, option: string): Promise<void> {
  const { waiter, match } = work;
  if (match.role === 'listbox' || match.multiLine) {
    const isWhole = (await look(waiter, { ...bySight(option), within: { ref: match.ref } })).count > 0;
    const target = await follow(work, isWhole ? [option] : option.split(pathMark));
    const { selected: wasSelected } = await click(work, target);
    // In a list that takes several, that click has let go of it.
    if (wasSelected && !(await look(waiter, target)).matches[0]?.selected) await click(work, target);
    await awaitChosen(work, option, target, ({ selected }) => selected === true);
  } else {
    const hasPopup = async (): Promise<boolean> => (await waiter.query('peek', { refs: [] })).popups > 0;
    // A remote desktop draws the list within its own window.
    const inPopup = await poll(hasPopup, { timeoutMs: openingMs, signal: waiter.signal });
    await fillPopup(work, { ...bySight(option), inPopup });
    await click(work, { ...bySight(option), inPopup });
    await awaitChosen(
      work,
      option,
      bySight(option),
      ({ box, inPopup: isOpen }) => !isOpen && contains(grow(match.box, 4), centreOf(box)),
    );
  }
  const now = await peek(work);
  enter(waiter, match, match.role === 'combobox' ? now : { ...now, control: undefined });
}
