// GTK 3 keeps a cell's text in its tree until the model tells of a change. An app that only redraws the cell, as
// HomeBank does with its balances, leaves the old text there. Nothing makes GTK ask again, so the pixels must tell.
import { intersection, inReadingOrder, type Rect } from '../../base/geometry.ts';
import { sleep } from '../../base/poll.ts';
import { editsBetween } from '../../base/suggest.ts';
import type { Machine } from '../machine.ts';
import { ancestors, textContent, type UiNode, type UiWindow } from '../tree/node.ts';
import { isGtk3 } from './toolkits.ts';

/** The tree has a new text a frame or two before the screen does. */
const drawingMs = 150;
/** Text that ends this near to its cell's edge may go on beyond it. */
const edge = 8;
/** A text that fits leaves this much of its cell empty on each side. */
const padding = 2;
/** In the column of a tree's arrows, GTK 3 puts a cell's box this much further right than its text. */
const arrowWidth = 20;

/** `isCut`: the column may be too narrow for all of it. */
export type Redrawn = { text: string; isCut: boolean };

const figuresOf = (text: string): string =>
  text
    .replaceAll(/[−–]/g, '-')
    .match(/-(?=\D{0,4}\d)|\d/g)
    ?.join('') ?? '';
const formOf = (text: string): string => text.replaceAll(/\d/g, '0').replaceAll(/\s/g, '');
const lettersOf = (text: string): string => text.normalize('NFKC').replaceAll(/\P{L}/gu, '').toLowerCase();

export const mayBeStale = (node: UiNode, { toolkit = '' }: UiWindow): boolean =>
  node.role === 'cell' && !node.seen && !node.editable && isGtk3(toolkit) && textContent(node).trim() !== '';

/** An icon or a look-alike letter is no difference. */
function differs(told: string, text: string, isCut: boolean): boolean {
  const start = (whole: string, like: string): string => (isCut ? whole.slice(0, like.length) : whole);
  const [figures, letters] = [figuresOf(text), lettersOf(text)];
  if (figures !== start(figuresOf(told), figures)) return true;
  const known = start(lettersOf(told), letters);
  const isLatin = /^[a-z]*$/.test(known + letters);
  return isLatin && editsBetween(known, letters) > Math.max(1, known.length / 4);
}

/** A cut through a digit leaves nothing to prove. So the last sign does not count, and one more may be misread. */
function beginsOtherNumber(told: string, text: string): boolean {
  const [known, figures] = [figuresOf(told), figuresOf(text.slice(0, -1))];
  const isNumber = known.length > lettersOf(told).length;
  return isNumber && editsBetween(known.slice(0, figures.length), figures) > 1;
}

async function otherTextIn(machine: Machine, box: Rect, told: string): Promise<Redrawn | undefined> {
  const [{ reader }, frame] = await Promise.all([machine.sight(), machine.camera.frame()]);
  const page = await reader.read(frame, box);
  const phrases = inReadingOrder(page.phrases, (each) => each.box).filter(({ text }) => text);
  // Ink that gives no words is an icon, or else the rest of the text.
  const hasMore = phrases.length < page.phrases.length || page.rough.length + page.unread.length > 0;
  if (hasMore && phrases.every(({ text }) => told.includes(text))) return undefined;
  if (phrases.length === 0 || phrases.some(({ text }) => /…(?!$)|\.\.\.(?!$)/.test(text))) return undefined;
  const verdicts = await Promise.all(phrases.map((phrase) => reader.confirm(phrase)));
  const text = machine.secrets.scrub(verdicts.map((each) => each.text).join(' '));
  const left = Math.min(...phrases.map((each) => each.box.x)) - box.x;
  const right = box.x + box.width - Math.max(...phrases.map((each) => each.box.x + each.box.width));
  // GTK draws a text that is too long from the left, however it is aligned. An icon may come before it.
  const fillsCell = right < edge && left < (hasMore ? 4 * edge : edge);
  const mayBeCut = fillsCell || /(…|\.\.\.)$/.test(text);
  if (!verdicts.every(({ isSure }) => isSure))
    return mayBeCut && beginsOtherNumber(told, text) ? { text, isCut: true } : undefined;
  if (!differs(told, text, mayBeCut)) return undefined;
  // A column is often just as wide as its longest text, so a number of the same form fills it and is whole.
  return { text, isCut: mayBeCut && !(right >= padding && formOf(text) === formOf(told)) };
}

function textBoxOf(node: UiNode): Rect {
  const { box } = node;
  const cell = [node, ...ancestors(node)].find(({ slot }) => slot);
  if (cell?.parent?.role !== 'treegrid') return box;
  const others = cell.parent.children.filter((each) => each !== cell && each.slot?.row === cell.slot?.row);
  const before = { ...cell.box, x: cell.box.x - arrowWidth, width: arrowWidth };
  const isIndented = before.x >= cell.parent.box.x && !others.some((each) => intersection(each.box, before));
  return isIndented ? { ...box, x: box.x - arrowWidth, width: box.width + arrowWidth } : box;
}

/** What the cell shows, if that is clearly not what the tree says. It must be uncovered. */
export async function redrawnText(machine: Machine, node: UiNode): Promise<Redrawn | undefined> {
  const { box, view } = node;
  const shown = view && intersection(view, box);
  // A secret or a password is painted over.
  if (/\$\{|\*{4}/.test(textContent(node))) return undefined;
  if (!shown || shown.width < box.width || shown.height < box.height) return undefined;
  const first = await otherTextIn(machine, textBoxOf(node), textContent(node));
  if (first === undefined) return undefined;
  await sleep(drawingMs);
  return otherTextIn(machine, textBoxOf(node), textContent(node));
}
