// Compares a tree's text with a pattern in the same form. What the pattern leaves out does not matter.
import { usageError } from '../base/errors.ts';
import { tidy } from '../base/text.ts';

type Text = string | RegExp;
export type Line = { role: string; name?: Text; value?: Text; flags: string[]; ref?: string; children: Line[] };

const quoted = String.raw`"(?:[^"\\]|\\.)*"|/(?:[^/\\]|\\.)+/[a-z]*`;
const linePattern = new RegExp(String.raw`^- ([a-z]+)(?: (${quoted}))?((?: \[[^\]]+\])*)(?::\s*(.*))?$`, 's');

function parseText(text: string | undefined): Text | undefined {
  if (!text) return undefined;
  const [, source, flags] = /^\/(.+)\/([a-z]*)$/.exec(text) ?? [];
  return source ? new RegExp(source, flags) : text.startsWith('"') ? String(JSON.parse(text)) : text;
}

/** Nothing if this is no line of a tree. */
export function parseLine(line: string): Line | undefined {
  const [, role, name, marks = '', value] = linePattern.exec(line.trim()) ?? [];
  const all = Array.from(marks.matchAll(/\[([^\]]+)\]/g), ([, flag = '']) => flag);
  const ref = all.find((flag) => flag.startsWith('ref='))?.slice('ref='.length);
  const flags = all.filter((flag) => !flag.startsWith('ref='));
  try {
    // Playwright writes a piece of text as a value.
    const texts =
      role === 'text' && !name ? { name: parseText(value) } : { name: parseText(name), value: parseText(value) };
    return role ? { role, ...texts, flags, ref, children: [] } : undefined;
  } catch {
    return undefined;
  }
}

export function parseTree(text: string): Line[] {
  const top: Line[] = [];
  const open: { indent: number; children: Line[] }[] = [];
  for (const [index, line] of text
    .replace(/^\ufeff/, '')
    .split(/\r\n?|\n/)
    .entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [parsed, indent] = [parseLine(line), line.search(/\S/)];
    if (!parsed)
      throw usageError(
        `Line ${index + 1} of the snapshot, ${JSON.stringify(line.trim())}, is not like: - button "Save" [disabled]`,
      );
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    (open.at(-1)?.children ?? top).push(parsed);
    open.push({ indent, children: parsed.children });
  }
  return top;
}

function sameText(wanted: Text | undefined, actual: Text = ''): boolean {
  return (
    wanted === undefined ||
    (wanted instanceof RegExp ? String(actual).search(wanted) !== -1 : tidy(wanted) === tidy(String(actual)))
  );
}

function hasFlag({ flags }: Line, wanted: string): boolean {
  const [flag = '', value] = wanted.split('=');
  return value === 'false' ? !flags.includes(flag) : flags.includes(value === 'true' ? flag : wanted);
}

const flatten = (lines: Line[]): Line[] => lines.flatMap((line) => [line, ...flatten(line.children)]);

/** The first line of the pattern that cannot be found, in order, at any depth. Nothing if all can. */
export function firstMissing(pattern: Line[], actual: Line[]): Line | undefined {
  let rest = flatten(actual);
  for (const wanted of pattern) {
    const alike = rest.filter(
      (line) =>
        line.role === wanted.role &&
        sameText(wanted.name, line.name) &&
        sameText(wanted.value, line.value) &&
        wanted.flags.every((flag) => hasFlag(line, flag)),
    );
    const found = alike.find((line) => !firstMissing(wanted.children, line.children));
    if (!found) return alike[0] ? firstMissing(wanted.children, alike[0].children) : wanted;
    rest = rest.slice(rest.indexOf(found) + 1);
  }
  return undefined;
}

export function describeLine({ role, name, value, flags }: Line): string {
  const show = (text: Text): string => (typeof text === 'string' ? JSON.stringify(text) : String(text));
  return (
    [role, ...(name === undefined ? [] : [show(name)]), ...flags.map((flag) => `[${flag}]`)].join(' ') +
    (value === undefined ? '' : `: ${show(value)}`)
  );
}
