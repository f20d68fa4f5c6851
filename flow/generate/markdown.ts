// Markdown as the lines that a reader sees, each with its place in the file and in its list; and text as Markdown.
import MarkdownIt from 'markdown-it';
import { InvalidFlow, problemAt } from '../source.ts';

export type MarkdownLine = {
  line: number;
  /** Still with its inline markup, unless it is code. */
  source: string;
  /** A line that `continues` belongs to the one before it. */
  kind: 'heading' | 'item' | 'paragraph' | 'continues' | 'code';
  /** A heading's level, or else how many lists are around it. */
  depth: number;
  isIndented?: boolean;
};

// People indent lists for looks, and mean no code by it.
const markdown = new MarkdownIt({ html: true }).disable('code');
const typedBullet = /^([•◦▪‣·–]\s*|[-*+]\s+|\d{1,3}[.)]\s+)/;
const blankedOut = (text: string): string => text.replaceAll(/[^\n]/g, '');

/** Stars and underscores stay, as those of `2*3*4` are no emphasis. What is struck out goes. */
export function textOf(source: string): string {
  let isStruck = false;
  const pieces = (markdown.parseInline(source, {})[0]?.children ?? []).map((token) => {
    if (token.tag === 's') isStruck = token.nesting === 1;
    if (isStruck || token.tag === 's' || token.type === 'link_close') return '';
    if (token.type === 'link_open') return token.markup ? '' : `(${token.attrGet('href')}) `;
    return token.type === 'code_inline' ? `\`${token.content}\`` : token.content || token.markup;
  });
  return pieces.join('').trim();
}

/** The content of a code span, if the source starts with one. */
export function codeOf(source: string): string | undefined {
  const [first] = markdown.parseInline(source, {})[0]?.children ?? [];
  return first?.type === 'code_inline' ? first.content : undefined;
}

export function linesOf(given: string, file: string): MarkdownLine[] {
  const text = given.replaceAll('\u00a0', ' ').replace(/^---\n(\w+:.*\n)(.+\n)*?---$/my, blankedOut);
  const rows = text.split('\n');
  const lines: MarkdownLine[] = [];
  const tokens = markdown.parse(text, {});
  let [depth, line, isNewItem] = [0, 1, false];
  let headings: string[] = [];
  let cells: string[] = [];
  const refuse = (message: string): never => {
    throw new InvalidFlow([problemAt({ file, line }, message)]);
  };
  for (const [at, { type, tag, map, content, markup, nesting }] of tokens.entries()) {
    const parent = tokens[at - 1];
    if (map) line = map[0] + 1;
    if (tag === 'ul' || tag === 'ol') depth += nesting;
    if (tag === 'li') isNewItem = nesting === 1;
    if (type === 'thead_close') headings = cells;
    if (type === 'tr_open') cells = [];
    if (type === 'tr_close' && parent?.tag === 'td') {
      const source = cells.map((cell, column) => `${headings[column]} = ${cell}`).join(', ');
      lines.push({ line, source, kind: 'item', depth: depth + 1 });
    }
    if (type === 'fence') {
      if (!map || map[1] === line || !rows[map[1] - 1]?.includes(markup))
        refuse(`This ${markup} is never closed, so all that follows would be code. Close it.`);
      lines.push({ line, source: content.trimEnd(), kind: 'code', depth });
    }
    if (type !== 'inline' && type !== 'html_block') continue;
    const shown = content.replaceAll(/(?<![\\`])<!--[^]*?-->/g, blankedOut);
    if (/(?<![\\`])<!--/.test(shown))
      refuse('This comment is not closed. End it with -->, and start it on a line of its own.');
    if (/^t[hd]_open$/.test(parent?.type ?? '')) cells.push(shown);
    else if (parent?.type === 'heading_open')
      lines.push({ line, source: shown.replaceAll('\n', ' '), kind: 'heading', depth: Number(parent.tag.slice(1)) });
    else
      for (const [offset, row] of shown.split('\n').entries()) {
        const hasBullet = !isNewItem && typedBullet.test(row.trim());
        const source = (hasBullet ? row.trim().replace(typedBullet, '') : row.trim()).replace(/^\[[ xX]\] /, '');
        if (!source) continue;
        const kind = isNewItem || hasBullet ? 'item' : offset > 0 || depth > 0 ? 'continues' : 'paragraph';
        const isIndented = /^\s/.test(rows[line + offset - 1] ?? '');
        lines.push({ line: line + offset, source, kind, depth: Math.max(depth, Number(hasBullet)), isIndented });
        isNewItem = false;
      }
  }
  return lines;
}

/** On one line, and with nothing in it that Markdown would obey. */
export const asMarkdown = (text: string): string =>
  text
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .replaceAll(/[\\`*[<]|~(?=~)|&(?=#?\w+;)|(?<![\p{L}\d])_|^[-+#>~=]|#$/gu, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');

export function asCode(text: string): string {
  const ticks = '`'.repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `\`${text}\``;
}
