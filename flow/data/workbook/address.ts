// Cells' addresses, such as B7. Rows count from 1, as a sheet shows them, and columns from 0.

export type Place = { row: number; column: number };
export type Area = { first: Place; last: Place };

const lettersOf = (column: number): string =>
  (column < 26 ? '' : lettersOf(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));

export const addressOf = ({ row, column }: Place): string => `${lettersOf(column)}${row}`;

export function placeOf(address: string): Place {
  const [, letters, digits] = /^\$?([A-Z]{1,3})\$?(\d{1,7})$/.exec(address) ?? [];
  if (!letters) throw new Error(`${address} is not a cell address`);
  let column = 0;
  for (const letter of letters) column = column * 26 + letter.charCodeAt(0) - 64;
  return { row: Number(digits), column: column - 1 };
}

/** Reads `B7`, `B7:C9`, and whole columns or rows, as `B:C` and `7:9`. */
export function areaOf(reference: string): Area {
  const [first = '', last = first] = reference.split(':');
  const whole = (end: string, column: string, row: number): Place =>
    placeOf(`${/[A-Z]/.test(end) ? '' : column}${end}${/\d/.test(end) ? '' : row}`);
  return { first: whole(first, 'A', 1), last: whole(last, 'XFD', 2 ** 20) };
}
