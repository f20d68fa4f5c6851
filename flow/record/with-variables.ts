import { escapeRegExp } from '../../base/text.ts';

/** Whole words only, and the longest value first: with `n=1`, `10` and `1.50` stay as they are. */
export function withVariables(text: string, vars: Record<string, string>): string {
  const named = Object.entries(vars)
    .filter(([, value]) => value.trim() !== '')
    .sort(([, a], [, b]) => b.length - a.length);
  const edge = String.raw`[\p{L}\p{N}]`;
  const escaped = named.map(([, value]) => escapeRegExp(value));
  // After a dollar sign, a variable would read as an escaped one.
  const values =
    escaped.length > 0 ? `(?<!${edge}|\\$|\\d[.,](?=\\d))(?:${escaped.join('|')})(?!${edge}|(?<=\\d)[.,]\\d)|` : '';
  return text.replaceAll(new RegExp(`${values}\\$\\{`, 'gu'), (found) => {
    const name = named.find(([, value]) => value === found)?.[0];
    return name === undefined ? '$${' : `\${${name}}`;
  });
}
