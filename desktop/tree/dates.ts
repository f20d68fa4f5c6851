// A date that a page has entered piece by piece, as one value.
import type { Segment } from '../../protocol/matches.ts';
import type { UiNode } from './node.ts';

const names = {
  year: /^(year|jahr|année|año|anno|jaar)/i,
  month: /^(month|monat|mois|mes|maand)/i,
  day: /^(day|tag|jour|día|giorno|dag)/i,
};

type Piece = Pick<UiNode, 'name' | 'range' | 'value' | 'ref'>;

function unitOf({ name, range: [, most] = [0, 0] }: Piece): Segment['unit'] | undefined {
  const named = (['year', 'month', 'day'] as const).find((unit) => names[unit].test(name));
  return named ?? (most > 999 ? 'year' : most === 31 ? 'day' : undefined);
}

/** Its value is in ISO form, or empty while a piece is missing. One that has other pieces too is left as it is. */
export function asDate(pieces: Piece[]): Partial<UiNode> {
  const segments = pieces.flatMap((piece) => {
    const unit = unitOf(piece);
    return unit ? [{ unit, ref: piece.ref, number: Number(piece.value) }] : [];
  });
  if (pieces.length !== 3 || new Set(segments.map(({ unit }) => unit)).size !== 3) return {};
  const numbers = (['year', 'month', 'day'] as const).map(
    (unit) => segments.find((each) => each.unit === unit)?.number ?? 0,
  );
  const value = numbers.every((number) => number > 0)
    ? numbers.map((number, index) => String(number).padStart(index === 0 ? 4 : 2, '0')).join('-')
    : '';
  return { value, editable: true, segments: segments.map(({ unit, ref }) => ({ unit, ref })) };
}
