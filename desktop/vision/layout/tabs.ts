// Rows of tabs, and which of them is in front.
import { bottomOf, centreOf, type Rect, rightOf } from '../../../base/geometry.ts';
import { colourAt, type Frame } from '../../screen/frame.ts';
import type { Control } from './control.ts';
import { linesOf } from './rows.ts';

const widestPadding = 48;

const inkOf = ({ phrases, box }: Control): Rect => phrases[0]?.box ?? box;

/** A thick stroke of a strong colour lies under it, and is wider than its words. A link's is thin. */
function isUnderlined(frame: Frame, ink: Rect): boolean {
  const isStrong = (x: number, y: number): boolean => {
    const colour = colourAt(frame, { x, y }) ?? [0];
    return Math.max(...colour) - Math.min(...colour) > 80;
  };
  const countAt = (y: number): number =>
    [ink.x - 2, centreOf(ink).x, rightOf(ink) + 1].filter((x) => isStrong(x, y)).length;
  return /^0{0,16}3{2,5}0/.test(Array.from({ length: 24 }, (_, row) => countAt(bottomOf(ink) + row)).join(''));
}

/** The one that is open to the page below, where the others are closed and stand shoulder to shoulder. */
function openOne(row: Control[]): Control[] {
  const open = row.filter(({ role }) => role === 'text');
  const isTight = ({ role, box }: Control, index: number): boolean => {
    const next = row[index + 1];
    return !next || next.box.x - rightOf(box) <= (role === 'text' || next.role === 'text' ? widestPadding : 4);
  };
  const isPage = ({ phrases: [phrase], box }: Control): boolean =>
    bottomOf(phrase?.patch?.ground.box ?? box) > bottomOf(box) + 60;
  const tops = row.filter(({ role }) => role !== 'text').map(({ box }) => box.y);
  // A caption before some buttons lies on a ground that goes on above them.
  const isCapped = ({ phrases: [phrase] }: Control): boolean =>
    (phrase?.patch?.ground.box.y ?? 0) >= Math.min(...tops) - 5;
  return tops.length > 0 && row.every(isTight) && open.every((each) => isPage(each) && isCapped(each)) ? open : [];
}

export function markTabs(frame: Frame, controls: Control[]): void {
  const captions = controls.filter(
    ({ role, phrases }) => (role === 'text' || role === 'button') && phrases.length === 1,
  );
  for (const line of linesOf(captions.map((control) => ({ control, box: inkOf(control) })))) {
    const row = line.map(({ control }) => control);
    const underlined = row.filter((control) => isUnderlined(frame, inkOf(control)));
    const [front, second] = underlined.length > 0 ? underlined : openOne(row);
    const isOneRow = line.every(({ box }, index) => box.x - rightOf(line[index - 1]?.box ?? box) <= 3 * widestPadding);
    for (const control of front && !second && row.length > 1 && isOneRow ? row : [])
      Object.assign(control, { role: 'tab', selected: control === front });
  }
}
