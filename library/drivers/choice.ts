// Picks an option of a drop-down list, or an item of a list, a tree or a row of tabs.
import { DeskhandError } from '../../base/errors.ts';
import { centreOf } from '../../base/geometry.ts';
import { quote, tidy } from '../../base/text.ts';
import { limits } from '../../protocol/actions.ts';
import type { ControlState } from '../../protocol/matches.ts';
import { matches, type Target, whole } from '../../protocol/targets.ts';
import { forOption } from '../advice.ts';
import { aimAt } from '../aim.ts';
import { enter } from '../entries.ts';
import { look, type Match } from '../seen.ts';
import { NotYet, type TimeoutOption, type Waiter } from '../waiter.ts';
import { findAgain, glance, key, outcome, peek, send, type Work } from '../watch.ts';
import { firstThere } from './menu.ts';
import { expandingKeys, pathMark, pickBySight } from './painted-choice.ts';

const maxKeyRounds = 6;
const handleGap = 10;

const click = (
  { waiter, options }: Work,
  target: Target,
  verb: string,
  skips = (_match: Match): boolean => false,
): Promise<Work> =>
  aimAt(waiter, target, options, {
    verb,
    purpose: 'enters',
    plan: (match) => (skips(match) ? [] : [{ type: 'click', ...match.point }]),
  });

/** What a combo box shows in place of the option, if anything. One that tells no value is read by OCR. */
async function otherChoice(waiter: Waiter, { ref, value }: ControlState, option: string): Promise<string | undefined> {
  if (value) return matches(whole(option), value) ? undefined : `it shows ${JSON.stringify(value)}`;
  const [{ painted = '' } = {}] = (await waiter.query('look', { target: { ref }, painted: option })).matches;
  // Its arrow may be read as a further line.
  if (painted.split('\n').some((line) => matches(whole(option), line))) return undefined;
  return `the app reports no value for it, and OCR reads ${painted ? JSON.stringify(painted) : 'nothing'} in it`;
}

/** Moves the highlight of an open list to an option. Gives false if the list does not tell where that is. */
async function stepTo(work: Work, option: string): Promise<boolean> {
  for (let round = 0; round < maxKeyRounds; round++) {
    const { matches: all } = await look(work.waiter, { role: 'option', inPopup: true }, { anywhere: true, all: true });
    const options = all.filter(({ disabled }) => !disabled);
    const wanted = options.filter(({ text }) => matches(whole(option), text));
    const [from, to] = [
      options.findIndex(({ ref, lit }) => ref === lit?.ref),
      options.findIndex((each) => each === wanted[0]),
    ];
    if (wanted.length !== 1 || (from === -1 && round > 0)) return false;
    if (from === to) return true;
    await send(work, [key(to > from ? 'Down' : 'Up', from === -1 ? 1 : Math.min(Math.abs(to - from), 1000))], {
      quick: false,
    });
  }
  return false;
}

/** `twin` says which is meant, counted from 0, where a page's drop-down list has several options of that name. */
export type ChoiceOptions = TimeoutOption & { twin?: number };

const placesOf = ({ choices }: Match, option: string): number[] =>
  (choices?.labels ?? []).flatMap((label, at) => (tidy(label) === tidy(option) ? [at] : []));

/** A page has told its options, so keys can go straight to one. Its list takes no click in its first half second. */
async function pickByPlace(work: Work, option: string, twin?: number): Promise<boolean> {
  const { labels = [], chosen = -1 } = work.match.choices ?? {};
  const places = placesOf(work.match, option);
  const to = places[twin ?? 0];
  if (to === undefined || (twin === undefined && places.length > 1) || labels.length > limits.keyRepeats) return false;
  // On a list that is closed, each arrow would choose an option, and Enter would send the form.
  if ((await glance(work, ({ popups }) => popups > 0)).popups === 0) return false;
  const far = to - Math.max(chosen, 0);
  const arrows = far === 0 ? [] : [key(far > 0 ? 'Down' : 'Up', Math.abs(far))];
  await send(work, [...(chosen === -1 ? [key('Home')] : []), ...arrows, key('Enter')], { quick: false });
  return true;
}

async function pickFromDropDown(work: Work, option: string, twin?: number): Promise<void> {
  if (!(await pickByPlace(work, option, twin))) await pickByWords(work, option);
  const { waiter } = work;
  enter(waiter, work.match, await outcome(work, 'select in', (now) => otherChoice(waiter, now, option)));
}

async function pickByWords(work: Work, option: string): Promise<void> {
  const { waiter } = work;
  const text = whole(option);
  const inPopup = { text, inPopup: true };
  // A page may draw the list anywhere, as a part of itself.
  const inView = await firstThere(waiter, [inPopup, { role: 'option', text }]);
  const { way } = inView ? { way: undefined } : await look(waiter, inPopup, { offscreen: true });
  const isPlaced = way?.by === 'wheel' && !way.isGuess;
  if (!inView && !isPlaced && (await stepTo(work, option))) await send(work, [key('Enter')], { quick: false });
  else if (!inView && option.trim() === '') {
    await send(work, [key('Escape')], { quick: false });
    throw new DeskhandError(
      'not_found',
      `${work.match.summary} has no empty option. To leave it as it is for an empty value, put the step under an if.`,
    );
  } else {
    const hasOwn = !inView && (await firstThere(waiter, [{ role: 'option', inPopup: true }, { role: 'option' }]));
    await click(
      { ...work, waiter: forOption(waiter) },
      inView ?? (hasOwn && !hasOwn.inPopup ? { role: 'option', text } : inPopup),
      'click',
    );
  }
}

/** Most trees draw a branch's handle just before its box. */
async function clickHandle(item: Work): Promise<void> {
  const tree = item.match.holders.find(({ role }) => role === 'tree');
  const [{ box: around } = {}] = tree ? (await look(item.waiter, { ref: tree.ref })).matches : [];
  await aimAt(item.waiter, item.target, item.options, {
    verb: 'expand',
    purpose: 'enters',
    plan: ({ box, point }) =>
      around && box.x - handleGap > around.x ? [{ type: 'click', x: box.x - handleGap, y: point.y }] : [],
  });
}

async function expand(item: Work): Promise<void> {
  const isOpen = async (): Promise<boolean> => (await peek(item)).control?.expanded === true;
  const now = await findAgain(item);
  const hasFocus = now?.focused || now?.holders.some(({ focused }) => focused);
  for (const keys of hasFocus ? expandingKeys : []) {
    if (await isOpen()) return;
    await send(item, [key(keys)], { quick: false });
  }
  if (await isOpen()) return;
  const arrow = await firstThere(item.waiter, [{ role: 'button', within: { ref: item.match.ref } }]);
  await (arrow ? click(item, arrow, 'expand') : clickHandle(item));
  await outcome(item, 'expand', ({ expanded }) => (expanded ? undefined : 'it stays collapsed'));
}

async function pickFromList(list: Work, option: string): Promise<void> {
  const { waiter, match } = list;
  const within = { ref: match.ref };
  let under: string | undefined;
  const named = (text: string): Target => ({
    under,
    role: match.role === 'tablist' ? 'tab' : undefined,
    name: whole(text),
    within,
  });
  const path =
    option.includes(pathMark) && !(await firstThere(waiter, [named(option)])) ? option.split(pathMark) : [option];
  const listAt = (index: number): Work => ({
    ...list,
    waiter: forOption(waiter, (words) => path.with(index, words).join(pathMark)),
  });
  for (const [index, branch] of path.slice(0, -1).entries()) {
    const item = await click(listAt(index), named(branch), 'expand', ({ expanded }) => expanded === true);
    if (!item.match.expanded) await expand(item);
    under = ((await findAgain(item)) ?? item.match).ref;
  }
  const item = await click(listAt(-1), named(path.at(-1) ?? option), 'select', ({ selected }) => selected === true);
  const now = await waiter.until(`select ${item.match.summary}`, list.options, async () => {
    const seen = await peek(item);
    const itself = await findAgain(item);
    if (!itself || itself.selected || itself.checked) return seen;
    const { matches: items } = await look(waiter, { role: item.match.role, within }, { all: true });
    const other = items.find(({ selected }) => selected);
    if (other) return new NotYet(`${other.title} is still the one that is selected`, 'no_effect');
    if (itself.selectable && !itself.focused) return new NotYet('a click did not select it', 'no_effect');
    waiter.note(`${item.match.title} was clicked, and its list does not report what is selected.`);
    return seen;
  });
  waiter.form.continueAt(now);
}

export async function selectOption(
  waiter: Waiter,
  target: Target,
  option: string,
  { twin, ...options }: ChoiceOptions,
): Promise<void> {
  const isChosen = (list: Match): boolean =>
    !list.unsure &&
    tidy(list.value ?? '') === tidy(option) &&
    (twin === undefined || placesOf(list, option)[twin] === list.choices?.chosen);
  const work = await aimAt(waiter, { ...target, part: 'field' }, options, {
    verb: `select ${quote(option)} in`,
    purpose: 'enters',
    plan(list) {
      const { role, point, box, editable, arrow } = list;
      if (arrow) return [{ type: 'click', ...centreOf(arrow) }];
      // A list with few items looks like a field of several lines.
      const isSeenList = list.source === 'ocr' && list.multiLine;
      if (role === 'text' && list.source === 'ocr')
        throw new DeskhandError('wrong_kind', `No list shows at ${list.summary}. Click the option instead.`);
      if (/^(textbox|spinbutton|slider|checkbox)$/.test(role) && !isSeenList)
        throw new DeskhandError(
          'wrong_kind',
          `${list.summary} has no options. Use ${role === 'checkbox' ? 'check' : 'fill'}.`,
        );
      if ((role !== 'combobox' && role !== 'button') || (role === 'combobox' && isChosen(list))) return [];
      // Where one can type, only the arrow opens the list.
      return [
        {
          type: 'click',
          ...point,
          ...((editable || (role === 'combobox' && list.source === 'ocr')) && { x: box.x + box.width - 8 }),
        },
      ];
    },
  });
  const { role } = work.match;
  waiter.form.isAfterPress = false;
  if (role === 'combobox' && isChosen(work.match)) enter(waiter, work.match, await peek(work));
  else if (work.match.source === 'ocr')
    await pickBySight(
      { ...work, waiter: forOption(waiter, (words) => option.split(pathMark).with(0, words).join(pathMark)) },
      option,
    );
  else if (role !== 'combobox' && role !== 'button' && !work.match.arrow) await pickFromList(work, option);
  else await pickFromDropDown(work, option, twin);
}
