// Tables whose rows are objects, of which the app may have made only some.
import { DeskhandError } from '../../../base/errors.ts';
import { bottomOf, centreOf, type Rect, rightOf } from '../../../base/geometry.ts';
import { isBlank, type TableRow } from '../../../protocol/tables.ts';
import { isGtk4, isQt } from '../../quirks/toolkits.ts';
import { nullPath } from '../bus.ts';
import { attributesOf, extentsOf } from '../large.ts';
import { isPlaced } from '../node.ts';
import { findItems, type Item } from './items.ts';
import { levelled, type Read, readRow, type Row } from './made-row.ts';
import { portOf } from './port.ts';
import { alive, endsOf, inBatches, kindOf, placer, type RawTable, type Source } from './rows.ts';
import { inColumns, joinHeadings } from './spans.ts';

const mostHeadingRows = 12;

async function spansAll({ app }: Source, [cell]: { path: string }[], row: Item): Promise<boolean> {
  return cell !== undefined && (await extentsOf(app, cell.path)).width > 0.9 * row.box.width;
}

/** How many of its first rows hold headings. GTK 4.8 gives those no role. */
async function countHeadingRows(source: Source, items: Item[]): Promise<number> {
  const { app } = source;
  const isHeading = (kind = ''): boolean => kind === 'columnheader' || (isGtk4(app.toolkit) && kind === 'generic');
  let widest = 0;
  for (const [at, item] of items.entries()) {
    if (item.kind !== 'row' || at === mostHeadingRows) return at;
    const { cells } = await readRow(source, { ...item, number: at, pieces: [item] }, { byPlace: false });
    const kinds = await Promise.all(cells.map(({ path }) => kindOf(app, path)));
    const hasData = cells.some(({ text, isBox }, column) => !isHeading(kinds[column]) && text?.trim() !== '' && !isBox);
    // One heading across all columns, below theirs, is that of the first group of rows.
    if (
      hasData ||
      !kinds.some(isHeading) ||
      (cells.length === 1 && widest > 1 && (await spansAll(source, cells, item)))
    )
      return at;
    widest = Math.max(widest, cells.length);
  }
  return items.length;
}

/** Qt Quick's headings lie loose above the rows. */
function looseHeadings({ inPage, view }: Source, strays: Item[], [first]: Item[]): Row[] {
  if (first && first.kind !== 'row' && first.kind !== 'cell') return [];
  const loose = strays.filter(({ kind }) => kind === 'columnheader' || (!inPage && /^(button|text)$/.test(kind)));
  return levelled(loose)
    .filter(({ box }) => box.y < centreOf(view).y)
    .slice(0, 1);
}

/** Rows that are used again for others are in no order, and one with pinned columns comes in pieces. */
function inOrder(items: Item[], mayMove: boolean): Row[] {
  if (
    items.every(({ kind }) => kind === 'cell') ||
    (mayMove && items.every((item) => item.kind === 'row' && isPlaced(item)))
  )
    return levelled(items);
  const isColumn = mayMove && items.every((item) => isPlaced(item) && item.box.x === items[0]?.box.x);
  return (isColumn ? items.toSorted((a, b) => a.box.y - b.box.y) : items).map((item, number) => ({
    ...item,
    number,
    pieces: [item],
  }));
}

/** Those in view, and in a page the others that follow on from them with no gap. */
function shownRows(rows: Row[], view: Rect, inPage: boolean): Row[] {
  const placed = rows.filter(isPlaced);
  const isShown = ({ box }: Row): boolean => box.y < bottomOf(view) && bottomOf(box) > view.y;
  let [first, last] = [placed.findIndex(isShown), placed.findLastIndex(isShown)];
  const touches = (above?: Row, below?: Row): boolean =>
    inPage &&
    above !== undefined &&
    below !== undefined &&
    below.box.y - bottomOf(above.box) < Math.min(above.box.height, below.box.height) / 2;
  if (first === -1) return [];
  while (touches(placed[first - 1], placed[first])) first--;
  while (touches(placed[last], placed[last + 1])) last++;
  return placed.slice(first, last + 1);
}

/** A page's or GTK's own word for how many rows it has, and the attribute that numbers them. */
async function numbering(
  { app, inPage }: Source,
  rowcount: string | undefined,
  rows: Row[],
): Promise<{ total?: number; indexKey?: string }> {
  const [first] = rows;
  if (!inPage && !isGtk4(app.toolkit)) return {};
  const { rowindex, setsize } = await attributesOf(app, first?.path ?? nullPath);
  if (rowcount ?? rowindex) return { total: Number(rowcount), indexKey: 'rowindex' };
  if (!setsize || !first || (inPage && first.kind !== 'listitem')) return {};
  // Browsers count the items themselves where a page does not.
  const made = Math.max(alive(await app.get<number>(first.holder, 'Accessible.ChildCount')), rows.length);
  return Number(setsize) > made ? { total: Number(setsize), indexKey: 'posinset' } : {};
}

export async function readMade(source: Source, kind: string): Promise<RawTable> {
  const { app, path, inPage, part } = source;
  const [found, { tag, rowcount, colcount }] = await Promise.all([
    findItems(source, kind.startsWith('tree')),
    inPage ? attributesOf(app, path) : ({} as Record<string, undefined>),
  ]);
  // What a page's or Qt Quick's list holds are its items, whatever their roles.
  const [items, strays] =
    found.rows.length === 0 && kind.startsWith('list') && (inPage || isQt(app.toolkit))
      ? [found.strays, []]
      : [found.rows, found.strays];
  const byPlace = (inPage || isQt(app.toolkit)) && tag !== 'table';
  const count = await countHeadingRows(source, items);
  const top = count > 0 ? inOrder(items.slice(0, count), byPlace) : looseHeadings(source, strays, items);
  const headings = await Promise.all(top.map((row) => readRow(source, row, { byPlace })));
  const all = inOrder(items.slice(count), byPlace);
  const boxes = all.filter(isPlaced).map(({ box }) => box);
  const port = await portOf(source, all[0]?.holder ?? path, boxes);
  const { view } = port;
  const { total = 0, indexKey } = await numbering(source, rowcount, all);
  // A spacer may lie at either end. Outside a page, a row that is not drawn may be hidden as well as scrolled away.
  const nearEnds = all.filter((_, at) => at < 2 || at >= all.length - 2);
  const wanted = part === 'shown' || !inPage ? shownRows(all, view, inPage) : part === 'ends' ? nearEnds : all;
  const read = await inBatches(wanted, (row) => readRow(source, row, { byPlace, indexKey }));
  const lines = await inColumns(
    source,
    [...headings, ...read].map(({ cells }) => cells),
    headings.length,
  );
  const width = lines.reduce((most, { length }) => Math.max(most, length), 0);
  const isCutAside =
    !inPage && items[0]?.kind === 'cell' && boxes.some((box) => rightOf(box) > rightOf(view) || box.x < view.x);
  if (isCutAside || (Number(colcount) > width && read.length > 0))
    throw new DeskhandError(
      'unseen',
      'it makes its columns as it scrolls sideways: widen its window, or hide some columns',
    );
  const place = placer(all, view);
  const usual = read.map(({ box }) => box.height).sort((a, b) => a - b)[(read.length - 1) >> 1] ?? 0;
  const textsOf = ({ cells }: Read): string => JSON.stringify(cells.map(({ text }) => text));
  const footer = inPage ? read.at(-1) : undefined;
  const repeatsHeadings = footer && headings.some((row) => textsOf(row) === textsOf(footer));
  const rows = read.flatMap((row, at): TableRow[] => {
    const cells = lines[headings.length + at] ?? [];
    const isBanner = width > 1 && row.cells.length <= 1;
    const isSpacer = inPage && isBlank({ cells }) && (isBanner || row.box.height <= 1 || row.box.height > 2 * usual);
    if (isSpacer || (row === footer && repeatsHeadings)) return [];
    const isClosed = row.isClosed || row.cells.some((cell) => cell.isClosed);
    return [{ ...place(row), cells, index: row.index, id: row.path, isClosed, isBanner }];
  });
  return {
    kind: inPage ? 'page' : 'drawn',
    headings: joinHeadings(lines.slice(0, headings.length)),
    rows: part === 'ends' ? endsOf(rows) : rows,
    size: found.size,
    total: total > 0 ? total - headings.length : undefined,
    ...port,
  };
}
