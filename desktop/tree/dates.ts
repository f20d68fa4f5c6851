// A date or a time that a page has entered piece by piece, as one value.
import { formOf, isoOf, type Unit } from '../../protocol/segments.ts';
import type { UiNode } from './node.ts';

const names: [Unit, RegExp][] = [
  ['year', /^(year|jahr|année|año|anno|jaar)/i],
  ['month', /^(month|monat|mois|mes|maand)/i],
  ['week', /^(week|woche|semaine|semana|settimana)/i],
  ['day', /^(day|tag|jour|día|giorno|dag)/i],
  ['hour', /^(hour|stunde|heure|hora|ore|uren)/i],
  ['minute', /^minu/i],
  ['second', /^(se[ck]|segundo)/i],
];

type Piece = Pick<UiNode, 'name' | 'range' | 'value' | 'ref'>;

function unitOf({ name, range: [, most] = [0, 0] }: Piece): Unit | undefined {
  const named = names.find(([, pattern]) => pattern.test(name))?.[0];
  return named ?? (most > 999 ? 'year' : most === 31 ? 'day' : most === 2 ? 'half' : undefined);
}

/** Its value is in ISO form. One that has other pieces too is left as it is. */
export function asDate(pieces: Piece[]): Partial<UiNode> {
  const segments = pieces.flatMap((piece) => {
    const unit = unitOf(piece);
    return unit ? [{ unit, ref: piece.ref, number: Number(piece.value) }] : [];
  });
  const form = segments.length === pieces.length && formOf(segments.map(({ unit }) => unit));
  if (!form) return {};
  const value = isoOf(form, Object.fromEntries(segments.map(({ unit, number }) => [unit, number])));
  return { value, editable: true, segments: segments.map(({ unit, ref }) => ({ unit, ref })) };
}
