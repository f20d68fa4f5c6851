// What an app says of the page that it shows, such as "Page 2 of 5" or "11–20 of 45".
import type { Target } from '../../protocol/targets.ts';
import { look } from '../seen.ts';
import type { Reading, Table } from './table.ts';

/** It counts pages, or rows. `of` is missing in a bare "Page 2". */
export type Counter = { from: number; to: number; of?: number; isOfPages?: true };

const number = String.raw`(\d{1,3}(?:[,.\s]\d{3})+|\d+)`;
const pageWord = '(?:page|seite|pagina|página)';
const source = String.raw`${number}(?:\s*(?:[-–]|to|bis|à)\s*${number})?\s*(?:/|of|von|van|sur|de|di)\s*${number}|${pageWord}\s+(\d+)\s*$`;

export function countersIn(text: string): Counter[] {
  return Array.from(text.matchAll(new RegExp(source, 'gi')), ({ 1: first, 2: last, 3: of, 4: page, index }) => {
    const [from = 0, to = from, all] = [first ?? page, last, of].map((digits) =>
      digits ? Number(digits.replaceAll(/\D/g, '')) : undefined,
    );
    const isOfPages = new RegExp(`${pageWord}\\s*$`, 'i').test(text.slice(0, index));
    return { from, to, of: all, ...(isOfPages && { isOfPages }) };
  });
}

/** Any text outside the table may be one. Only one that goes on with the pages is believed. */
export async function countersBeside(
  { waiter }: Table,
  { match, kind }: Reading,
  window: Target['window'],
): Promise<Counter[]> {
  const { matches } = await look(
    waiter,
    { text: { source, flags: 'i' }, window },
    { all: true, anywhere: kind === 'page' },
  );
  return matches
    .filter(({ windowId, holders }) => windowId === match.windowId && !holders.some(({ ref }) => ref === match.ref))
    .flatMap(({ text }) => countersIn(text));
}

/** The counter that has moved on, as it was and as it is. */
export function movedOn(before: Counter[], now: Counter[]): [Counter, Counter] | undefined {
  const only = (own: Counter[], others: Counter[]): Counter[] =>
    own.filter(({ from, to }) => !others.some((other) => other.from === from && other.to === to));
  const pairs = only(before, now).flatMap((was) => only(now, before).map((is): [Counter, Counter] => [was, is]));
  return (
    pairs.find(([was, is]) => is.from === was.to + 1) ??
    pairs.find(([was, is]) => was.of !== undefined && is.of === was.of)
  );
}
