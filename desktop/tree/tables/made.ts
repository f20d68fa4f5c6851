// Tables whose rows are objects, of which the app may have made only some.
import { DeskhandError } from '../../../base/errors.ts';
import { bottomOf, centreOf, inReadingOrder, type Rect, rightOf, union } from '../../../base/geometry.ts';
import { ariaRole } from '../../../protocol/roles.ts';
import { isBlank, type TableRow } from '../../../protocol/tables.ts';
import { isGtk4, isQt } from '../../quirks/toolkits.ts';
import { childrenOf } from '../large.ts';
import { isPlaced } from '../node.ts';
import { type Cell, readCell, readWholeCell } from './cell.ts';
import { findItems, type Item } from './items.ts';
import { portOf } from './port.ts';
import { alive, endsOf, inBatches, placer, type RawTable, type Source } from './rows.ts';
import { joinHeadings, type Spanning, spread } from './spans.ts';

/** `paths` are its cells, where it has no object of its own. */
type Row = Item & { number: number; paths?: string[] };
type Read = Row & { paths: string[]; cells: Cell[]; index?: number };

const mostHeadingRows = 5;

const attributesOf = async ({ app, inPage }: Source, path: string): Promise<Record<string, string>> =>
  (inPage && (await app.call<Record<string, string>>(path, 'Accessible.GetAttributes'))) || {};

/** Cells that lie loose in their table make a row if they are level. */
function levelled(cells: Item[]): (Item & { paths: string[] })[] {
  const lines = Map.groupBy(
    inReadingOrder(cells, ({ box }) => box),
    ({ box }) => box.y,
  );
  return Array.from(lines.values(), (line) => ({
    ...alive(line[0]),
    box: line.map(({ box }) => box).reduce(union),
    paths: line.map(({ path }) => path),
  }));
}

async function readRow(source: Source, row: Row, indexKey?: string): Promise<Read> {
  const { path, kind, inner } = row;
  const [paths, attributes] = await Promise.all([
    row.paths ?? (kind === 'row' ? childrenOf(source.app, path).then(alive) : [path]),
    indexKey ? attributesOf(source, path) : undefined,
  ]);
  const read = (cell: string): Promise<Cell> =>
    source.inPage && kind === 'row' ? readCell(source, cell) : readWholeCell(source, cell, new Set(inner));
  const cells = await Promise.all(paths.map(read));
  return { ...row, paths, cells, index: Number(attributes?.[indexKey ?? '']) || undefined };
}

/** GTK 4.8 gives its headings no role, and Qt Quick's lie loose above the rows. */
async function takeHeadings(source: Source, rows: Row[], strays: Item[]): Promise<Read[]> {
  const { app, inPage } = source;
  const taken: Read[] = [];
  while (rows[0]?.kind === 'row' && taken.length < mostHeadingRows) {
    const row = await readRow(source, rows[0]);
    const kinds = await Promise.all(
      row.paths.map(async (path) => ariaRole(alive(await app.call<number>(path, 'Accessible.GetRole')))),
    );
    const isHeading = (kind: string, at: number): boolean =>
      kind === 'columnheader' || (isGtk4(app.toolkit) && kind === 'generic' && row.cells[at] !== undefined);
    if (
      !kinds.some(isHeading) ||
      !kinds.every((kind, at) => isHeading(kind, at) || !row.cells[at]?.text?.trim() || row.cells[at].isBox)
    )
      break;
    taken.push(row);
    rows.shift();
  }
  if (taken.length > 0 || rows[0]?.kind === 'listitem') return taken;
  const loose = strays.filter(({ kind }) => kind === 'columnheader' || (!inPage && /^(button|text)$/.test(kind)));
  const [line] = levelled(loose).filter(({ box }) => box.y < centreOf(source.view).y);
  return line ? [await readRow(source, { ...line, number: -1 })] : [];
}

/** Those in view, and in a page the others that follow on from them with no gap. */
function shownRows(rows: Row[], view: Rect, inPage: boolean): Row[] {
  const placed = rows.filter(isPlaced);
  const isShown = ({ box }: Row): boolean => box.y < bottomOf(view) && bottomOf(box) > view.y;
  let [first, last] = [placed.findIndex(isShown), placed.findLastIndex(isShown)];
  const touches = (above?: Row, below?: Row): boolean =>
    above !== undefined &&
    below !== undefined &&
    below.box.y - bottomOf(above.box) < Math.min(above.box.height, below.box.height);
  if (first === -1) return [];
  while (inPage && touches(placed[first - 1], placed[first])) first--;
  while (inPage && touches(placed[last], placed[last + 1])) last++;
  return placed.slice(first, last + 1);
}

/** Asking for spans takes a call for each cell, and is needed only if the rows differ in length. */
async function inColumns(source: Source, lines: Read[], headingRows: number): Promise<(string | null)[][]> {
  const isEven = !source.inPage || lines.every(({ cells }) => cells.length === lines[0]?.cells.length);
  const spansOf = ({ paths, cells }: Read): Promise<Spanning[]> =>
    Promise.all(
      cells.map(async ({ text, isBox }, at) => {
        const answer = isEven ? [] : await source.app.call<number[]>(paths[at] ?? '', 'TableCell.GetRowColumnSpan');
        const [rows = 1, columns = 1] = answer?.slice(-2) ?? [];
        return { text, isBox, rows: source.part === 'ends' ? 1 : Math.max(rows, 1), columns: Math.max(columns, 1) };
      }),
    );
  return spread(await inBatches(lines, spansOf), headingRows);
}

/** A page's own word for how many rows it has, and the attribute that numbers them. */
async function numbering(source: Source, rows: Row[]): Promise<{ total?: number; key?: string; columns?: number }> {
  const [table, row] = await Promise.all([
    attributesOf(source, source.path),
    rows[0] ? attributesOf(source, rows[0].path) : ({} as Record<string, string>),
  ]);
  const columns = Number(table.colcount) || undefined;
  if (table.rowcount ?? row.rowindex) return { total: Number(table.rowcount) || undefined, key: 'rowindex', columns };
  // Browsers count the items themselves where a page does not.
  const made = source.part === 'ends' ? Infinity : rows.length;
  const isOwn = rows[0]?.kind !== 'row' && rows[0]?.kind !== 'treeitem' && Number(row.setsize) > made;
  return isOwn ? { total: Number(row.setsize), key: 'posinset' } : { columns };
}

export async function readMade(source: Source, kind: string): Promise<RawTable> {
  const { app, path, inPage, part } = source;
  const { rows: found, strays, size } = await findItems(source, kind.startsWith('tree'));
  const isLoose = found.length > 0 && found.every((row) => row.kind === 'cell');
  const items = isLoose ? levelled(found) : found.length === 0 && kind.startsWith('list') ? strays : found;
  const all: Row[] = items.map((item, number) => ({ ...item, number }));
  const headings = await takeHeadings(source, all, found.length > 0 || !kind.startsWith('list') ? strays : []);
  // Rows that are used again for others are in no order.
  if ((inPage || isQt(app.toolkit)) && all.every((row) => isPlaced(row) && row.box.x === all[0]?.box.x))
    all.sort((a, b) => a.box.y - b.box.y);
  const boxes = all.filter(isPlaced).map(({ box }) => box);
  const { view, scrolled } = await portOf(
    source,
    all[0]?.holder ?? path,
    boxes.length > 0 ? boxes.reduce(union) : undefined,
  );
  const { total, key, columns = 0 } = await numbering(source, all);
  const wanted =
    part === 'shown'
      ? shownRows(all, view, inPage)
      : part === 'ends'
        ? [...new Set([...all.slice(0, 2), ...all.slice(-2)])]
        : all;
  const read = await inBatches(wanted, (row) => readRow(source, row, key));
  const lines = await inColumns(source, [...headings, ...read], headings.length);
  const width = lines.reduce((most, { length }) => Math.max(most, length), 0);
  if (
    (columns > width && read.length > 0) ||
    (isLoose && !inPage && boxes.some((box) => rightOf(box) > rightOf(view) || box.x < view.x))
  )
    throw new DeskhandError('unseen', 'it makes its columns as it scrolls sideways: widen its window, or hide some');
  const place = placer(all, view);
  const usual = read.map(({ box }) => box.height).sort((a, b) => a - b)[(read.length - 1) >> 1] ?? 0;
  const titles = new Set(headings.map(({ cells }) => JSON.stringify(cells)));
  const rows = read.flatMap((row, at): TableRow[] => {
    const cells = lines[headings.length + at] ?? [];
    const isBanner = width > 1 && row.cells.length <= 1;
    const isSpacer = inPage && isBlank({ cells }) && (isBanner || row.box.height <= 1 || row.box.height > 2 * usual);
    if (isSpacer || (titles.has(JSON.stringify(row.cells)) && row === read.at(-1) && inPage)) return [];
    const isClosed = row.isClosed || row.cells.some((cell) => cell.isClosed);
    return [{ ...place(row), cells, index: row.index, id: row.path, isClosed, isBanner }];
  });
  const names = joinHeadings(
    lines
      .slice(0, headings.length)
      .map((line, at) => line.map((text, column) => (headings[at]?.cells[column]?.isBox ? '' : text))),
  );
  return {
    kind: inPage ? 'page' : 'drawn',
    headings: names,
    rows: part === 'ends' ? endsOf(rows) : rows,
    size,
    total: total && total > 0 ? total - headings.length : undefined,
    view,
    scrolled,
  };
}
