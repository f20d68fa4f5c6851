// A window's words as plain text: from its tree, scrolled-away parts included, and by OCR where it has none.
import { DeskhandError } from '../../base/errors.ts';
import { tidy } from '../../base/text.ts';
import { describeMatcher, type Matcher } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import { descendants, ownText, type UiNode, type UiWindow } from '../tree/node.ts';
import { linesOf as seenLines } from '../vision/layout/rows.ts';
import { Finder } from './finder.ts';
import { seenIn } from './seen.ts';
import { windowsNamed } from './select.ts';

const furniture = new Set(['menubar', 'toolbar', 'scrollbar']);

/** A row's cells with a tab between each two, so that an empty cell keeps its place. */
function rowLine(cells: UiNode[]): string {
  const textOf = (cell: UiNode): string => {
    const box = [cell, ...descendants(cell)].find(({ checked }) => checked !== undefined);
    const words = cell.children.length > 0 && !ownText(cell) ? cell.children.flatMap(linesOf).join(' ') : ownText(cell);
    return tidy(`${box ? (box.checked ? '[x] ' : '[ ] ') : ''}${words}`);
  };
  return cells.map(textOf).join('\t');
}

function tableLines({ children, rows }: UiNode): string[] {
  const cells = children.filter(({ slot, role }) => slot && role !== 'rowheader');
  const byRow = [...Map.groupBy(cells, ({ slot }) => slot?.row ?? 0)].sort(([a], [b]) => a - b);
  const lines = byRow.map(([, row]) =>
    [...Map.groupBy(row, ({ slot }) => slot?.column).values()].map((parts) => tidy(rowLine(parts))).join('\t'),
  );
  const read = byRow.filter(([row]) => row >= 0).length;
  return rows && read < rows
    ? [...lines, `(${read} of ${rows} rows. The others are hidden, or too many to read: scroll for more.)`]
    : lines;
}

function linesOf(node: UiNode): string[] {
  if (furniture.has(node.role)) return [];
  if (node.rows !== undefined) return tableLines(node);
  if (node.role === 'row' && node.children.length > 0) return [rowLine(node.children)];
  const own = ownText(node);
  const caption = node.role === 'cell' || node.editable ? node.name || node.label : undefined;
  if (own) return [caption && caption !== tidy(own) ? `${caption.replace(/:$/, '')}: ${own}` : own];
  const below = node.children.flatMap(linesOf);
  return node.partial ? [...below, '(This list may have more rows than those near the view: scroll for more.)'] : below;
}

/** Without a matcher, the topmost window is read. */
export async function readWindow(machine: Machine, matcher?: Matcher): Promise<string> {
  const pick = <Window extends { minimized: boolean }>(all: Window[], titleOf: (window: Window) => string): Window[] =>
    windowsNamed(
      all.filter(({ minimized }) => !minimized),
      titleOf,
      matcher,
    ).slice(0, 1);
  const snapshot = await (await machine.tree()).snapshot({
    offscreen: true,
    read: (all) => pick(all, ({ title }) => title),
  });
  const [window] = pick<UiWindow>(snapshot.windows, ({ name }) => name);
  if (!window) {
    const titles = snapshot.windows.map(({ name }) => JSON.stringify(name)).join(', ') || 'none';
    throw new DeskhandError(
      'not_found',
      `No window${matcher ? ` named ${describeMatcher(matcher)}` : ''} is shown. Windows: ${titles}.`,
    );
  }
  if (window.tree === 'not responding')
    throw new DeskhandError('not_responding', `The window ${JSON.stringify(window.name)} is not responding.`);
  if (window.tree === 'present')
    return [`Window ${JSON.stringify(window.name)}:`, ...window.children.flatMap(linesOf)].join('\n');
  await new Finder(machine).reveal([window], snapshot, [], 'rough');
  const leaves = seenIn(window).filter(
    (node) => node.children.length === 0 && (ownText(node) || node.checked !== undefined),
  );
  const tick = ({ checked }: UiNode): string => (checked === undefined ? '' : checked ? '[x] ' : '[ ] ');
  const lines = seenLines(leaves).map((line) => line.map((node) => tick(node) + ownText(node)).join('  '));
  return [`Window ${JSON.stringify(window.name)}, read by OCR, which can err:`, ...lines].join('\n');
}
