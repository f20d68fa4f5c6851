// A window's words as plain text: from its tree, scrolled-away parts included, and by OCR where it has none.
import { DeskhandError } from '../../base/errors.ts';
import { describeMatcher, type Matcher } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import { ownText, type UiNode, type UiWindow } from '../tree/node.ts';
import { type Phrase, readPhrases } from '../vision/ocr.ts';
import { coverAt } from './reach.ts';
import { windowsNamed } from './select.ts';

const furniture = new Set(['menubar', 'toolbar', 'scrollbar']);

function linesOf(node: UiNode): string[] {
  if (furniture.has(node.role)) return [];
  const own = ownText(node);
  const caption = node.role === 'cell' || node.editable ? node.name || node.label : undefined;
  if (own) return [caption && caption !== own ? `${caption.replace(/:$/, '')}: ${own}` : own];
  const below = node.children.flatMap(linesOf);
  return node.role === 'row' && below.length > 0 ? [below.join('\t')] : below;
}

function asLines(phrases: Phrase[]): string[] {
  const rows: Phrase[][] = [];
  for (const phrase of phrases.toSorted((a, b) => a.box.y - b.box.y)) {
    const [row, middle] = [rows.at(-1), phrase.box.y + phrase.box.height / 2];
    if (row?.some(({ box }) => middle < box.y + box.height)) row.push(phrase);
    else rows.push([phrase]);
  }
  return rows.map((row) =>
    row
      .toSorted((a, b) => a.box.x - b.box.x)
      .map(({ text }) => text)
      .join('  '),
  );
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
  const [area] = window.tree === 'none' ? window.unread : [];
  if (!area) return [`Window ${JSON.stringify(window.name)}:`, ...window.children.flatMap(linesOf)].join('\n');
  const phrases = await readPhrases(await machine.camera.frame(), area);
  const own = phrases.filter(({ box }) => !coverAt(snapshot, { node: window, window }, box));
  return machine.secrets.scrub(
    [`Window ${JSON.stringify(window.name)}, read by OCR, which can err:`, ...asLines(own)].join('\n'),
  );
}
