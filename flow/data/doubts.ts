// Finds the rows of a table that may be no entries: hidden ones, a header, units, totals, a footer, or joined rows.
import { quote } from '../../base/text.ts';
import { countNamed, isFilled, plainName, type Table, type TableRow } from './table.ts';

/** `fix` says how to mend the file. */
export type Doubt = { row: TableRow; what: string; fix: string };

type Survey = Table & {
  wanted: Set<string>;
  width: number;
  /** For each column, how many of its cells are numbers or dates, and how many are other text. */
  counts: { figures: number; words: number }[];
};

type Rule = (row: TableRow, index: number, survey: Survey) => Omit<Doubt, 'row'> | undefined;

const totalWords = String.raw`(grand |sub-? ?|sous-|zwischen|gesamt|end)?(totals?|totale|totaal|totalt|sum|summe|summa|gesamt|somme|suma|soma|razem|celkem|итого|всего|合計|合计|总计|小計|합계)`;
const onlyTotal = new RegExp(String.raw`^[*=\s]*${totalWords}( (general|général|geral))?[:*=\s]*$`, 'iu');
/** As spreadsheets label a group's total, or with a word that no firm has in its name. */
const kindOfTotal = new RegExp(
  String.raw`\s(sub-?)?total:?$|^${totalWords}\s+(amount|due|for|incl|excl|net|gross|brutto|netto|eur|usd|gbp|chf|\p{Sc}|\(\d*)(?!\p{L})`,
  'iu',
);
const holdsTotal = new RegExp(String.raw`(?<!\p{L})${totalWords}(?!\p{L})`, 'iu');
const unit =
  /^(in )?([([<].*[)\]>]|\p{Sc}|%|[A-Z]{3}|[kmc]?[glm][²³23]?|pcs|pieces|units?|h|hours|min|days|text|string|number|integer|decimal|date|[ydmjt]{2,4}([./-][ydmjt]{2,4}){2})$/iu;

const isFigure = (cell: string): boolean =>
  /^[-−+(\s]*(\p{Sc}|[A-Z]{3} )?\s*[-−]?[.,]?\d[\d.,'’:/\s-]*(\p{Sc}|%|[A-Z]{3})?[)\s]*$/u.test(cell);

/** Which mark is the decimal one does not matter to a sum: one with three digits after it counts as parting thousands. */
function amountOf(cell: string): number {
  const [, whole = '', cents = ''] = /^(.*?)(?:[.,](\d{1,2}))?$/.exec(cell.replaceAll(/[^\d.,]/g, '')) ?? [];
  return (/[-−(]/.test(cell) ? -1 : 1) * Number(whole.replaceAll(/\D/g, '') + cents.padEnd(2, '0'));
}

/** The columns that hold figures in all other rows, as far as those are filled, and in at least `least` of them. */
function figureColumns({ cells }: TableRow, { counts }: Survey, least: number): number[] {
  return counts.flatMap(({ figures, words }, at) => {
    const own = cells[at] ?? '';
    const [ownFigure, ownWord] = [Number(isFigure(own)), Number(isFilled(own) && !isFigure(own))];
    return words === ownWord && figures - ownFigure >= least ? [at] : [];
  });
}

const hidden: Rule = ({ isHidden }) =>
  isHidden
    ? {
        what: 'This row is hidden or filtered out',
        fix: 'Unhide it, or copy the rows that you want entered to a new sheet',
      }
    : undefined;

const ruledLine: Rule = ({ cells }) =>
  cells.filter(isFilled).every((cell) => /^\s*:?[-=]{2}[-=+:\s]*$/.test(cell))
    ? { what: 'This row looks like a ruled line', fix: 'Remove it' }
    : undefined;

const joinedRows: Rule = ({ cells, line = 0 }, _index, { delimiter, width, counts }) => {
  const broken = cells.findIndex((cell) => cell.includes('\n'));
  const parts = cells[broken]?.split('\n') ?? [];
  if (!delimiter || parts.length === 0) return undefined;
  const lines = parts.map((part, at) => [
    ...(at === 0 ? cells.slice(0, broken) : []),
    ...part.split(delimiter),
    ...(at === parts.length - 1 ? cells.slice(broken + 1) : []),
  ]);
  // In running text a space follows each comma.
  const isProse = (at: number): boolean => {
    const [, ...rest] = parts[at]?.split(delimiter) ?? [];
    return rest.length > 0 && rest.every((piece) => piece.startsWith(' '));
  };
  const fits = (cell: string, at: number): boolean => {
    const { figures = 0, words = 0 } = counts[at] ?? {};
    return figures === 0 || words > 0 || !isFilled(cell) || isFigure(cell);
  };
  const looksLikeRow = (own: string[], at: number): boolean =>
    own.length >= Math.min(cells.length, width) &&
    !own.slice(width).some(isFilled) &&
    own.some(isFilled) &&
    own.every(fits) &&
    !isProse(at);
  const [first = [], ...later] = lines;
  // A lone quote, meaning "as above", ends one line and a later one.
  const isDitto = !isFilled(parts[0] ?? '') && (width === 1 || parts.at(-1)?.endsWith(delimiter));
  const isJoined =
    isDitto ||
    (width > 1 && first.length >= Math.min(cells.length, width) && later.some((own, at) => looksLikeRow(own, at + 1)));
  if (!isJoined) return undefined;
  return {
    what: `A quote on line ${line} makes one cell of lines ${line} to ${line + parts.length - 1}, which look like rows of their own`,
    fix: 'Remove the quotes, or write a cell that is only a quote as """"',
  };
};

const trueHeader: Rule = ({ cells }, _index, { header, wanted }) => {
  if (cells.some(isFigure) || countNamed(cells, wanted) < Math.max(countNamed(header, wanted), 1)) return undefined;
  return {
    what: `This row looks like the header, but ${quote(header.filter(isFilled).join(', '))} above it was read as the header`,
    fix: 'Remove the title',
  };
};

const units: Rule = (row, index, survey) => {
  if (index > 1 || row.cells.some(isFigure)) return undefined;
  const cellAt = (at: number): string => row.cells[at]?.trim() ?? '';
  const isUnit = (cell: string): boolean => unit.test(cell) && !/^[a-z]{3}$/.test(cell.replace(/^(pcs|min)$/, ''));
  const isHeading = (cell: string): boolean => /\p{L}/u.test(cell) && !/\d|^(n\/?a|none|unknown|tb[acd])$/i.test(cell);
  const filled = row.cells.map((cell) => cell.trim()).filter((cell) => /[^-–—]/.test(cell));
  const isOdd =
    figureColumns(row, survey, 1).some((at) => isUnit(cellAt(at))) ||
    (index === 0 && figureColumns(row, survey, 2).some((at) => isHeading(cellAt(at)))) ||
    (index === 0 && filled.length > 0 && filled.every((cell) => /^[([].*[)\]]$/.test(cell)));
  if (!isOdd) return undefined;
  return { what: 'This row looks like a row of units, or a second header', fix: 'Remove it' };
};

const totals: Rule = (row, index, survey) => {
  const { cells } = row;
  const label = cells.find((cell) => isFilled(cell) && !isFigure(cell))?.trim();
  const isNearEnd = index >= survey.rows.length - 10;
  const addsUp = (at: number): boolean => {
    const above = survey.rows.slice(0, index).map((each) => each.cells[at] ?? '');
    const sum = above.filter(isFigure).reduce((all, cell) => all + amountOf(cell), 0);
    return above.length > 1 && sum !== 0 && sum === amountOf(cells[at] ?? '');
  };
  const hasLabel = (each: TableRow): boolean => isFilled(each.cells[0] ?? '');
  const hasLostItsLabel = (): boolean => !label && !hasLabel(row) && survey.rows.slice(0, index).every(hasLabel);
  const hasFigure = cells.some(isFigure);
  // Most rows fill a column that this one leaves empty.
  const hasGap = survey.counts.some(
    ({ figures, words }, at) => !isFilled(cells[at] ?? '') && (figures + words) * 2 >= survey.rows.length,
  );
  const isFirstWord = index > 0 && survey.width > 1 && label === cells.find(isFilled)?.trim();
  const isTotal =
    row.isSum ||
    (isFirstWord && (hasFigure || hasGap) && onlyTotal.test(label ?? '')) ||
    (isFirstWord && hasFigure && (hasGap || isNearEnd) && kindOfTotal.test(label ?? '')) ||
    (isFirstWord && hasFigure && hasGap && holdsTotal.test(label ?? '')) ||
    (isNearEnd &&
      (holdsTotal.test(label ?? '') || hasLostItsLabel()) &&
      cells.some((cell, at) => isFigure(cell) && addsUp(at)));
  return isTotal ? { what: 'This row looks like a row of totals', fix: 'Remove it' } : undefined;
};

/** Lines at the end that fill only the first column, where every row above has a figure in another. */
const footer: Rule = (_row, index, { rows, counts }) => {
  const isLine = ({ cells }: TableRow): boolean => !cells.slice(1).some(isFilled);
  if (index < rows.length - 10 || !rows.slice(index).every(isLine)) return undefined;
  const start = rows.findLastIndex((each) => !isLine(each)) + 1;
  const isApart = (rows[start]?.number ?? 0) > (rows[start - 1]?.number ?? Infinity) + 1;
  const text = rows[index]?.cells[0] ?? '';
  const lacksFigure = start > 0 && counts.slice(1).some(({ figures }) => figures === start);
  const isFooter = lacksFigure && (isApart || (/[:\d]/.test(text) && /\S\s+\S/.test(text)));
  return isFooter ? { what: 'This row looks like a footer', fix: 'Remove it' } : undefined;
};

const rules = [hidden, joinedRows, ruledLine, trueHeader, units, totals, footer];

/** `wanted` are the names of the columns that the flow uses. */
export function* doubtsAbout(table: Table, wanted: string[]): Generator<Doubt> {
  const width = table.header.findLastIndex(isFilled) + 1;
  const counts = table.header.slice(0, width).map((_, at) => {
    const filled = table.rows.map(({ cells }) => cells[at] ?? '').filter(isFilled);
    const figures = filled.filter(isFigure).length;
    return { figures, words: filled.length - figures };
  });
  const survey = { ...table, wanted: new Set(wanted.map(plainName)), width, counts };
  for (const [index, row] of table.rows.entries()) {
    const found = rules
      .values()
      .map((rule) => rule(row, index, survey))
      .find(Boolean);
    if (found) yield { row, ...found };
  }
}
