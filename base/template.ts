// `${name}` in a text. It is read in one pass, so a value is never taken for a template.
import { DeskhandError } from './errors.ts';

export type Piece = string | { name: string };

/** With `known`, the text is prose: only those names count, and any other `${` is plain text. */
export function parseTemplate(template: string, known?: (name: string) => boolean): Piece[] {
  const marks = known ? /(\$\{[^{}]*\})/ : /(\$\$\{|\$\{[^{}]*\}|\$\{)/;
  return template.split(marks).flatMap((piece, index): Piece[] => {
    if (index % 2 === 0) return piece === '' ? [] : [piece];
    const name = piece.slice(2, -1);
    if (known) return [known(name) ? { name } : piece];
    if (piece === '$${') return ['${'];
    if (piece !== '${') return [{ name: name.trim().normalize('NFC') }];
    throw new DeskhandError('bad_template', 'A ${ is not closed. Add the }, or write $${ for a literal ${.');
  });
}
