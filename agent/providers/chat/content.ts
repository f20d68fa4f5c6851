// Reads what a server leaves in a reply's text when it has no parser for the model: thoughts, and calls.
import { parseJson } from '../../../base/json.ts';

/** `input` is missing if the model's arguments could not be read. */
export type WrittenCall = { name: string; input?: Record<string, unknown> };

/** Whether a function's parameter is a string. In the XML form, nothing else tells 42 from "42". */
export type IsText = (name: string, parameter: string) => boolean;

const [opener, closer] = ['<tool_call>', '</tool_call>'];
/** How often the closing tag may occur inside a call's own arguments. */
const mostInnerClosers = 20;

/** An object, given as itself or as JSON. */
export function objectIn(value: unknown): Record<string, unknown> | undefined {
  const parsed = typeof value === 'string' ? parseJson(value) : value;
  return typeof parsed === 'object' && parsed !== null && !Array.isArray(parsed) ? { ...parsed } : undefined;
}

function readXml(body: string, isText: IsText): WrittenCall | undefined {
  const [, name, inner] = /^<function=([\w-]+)>(.*)<\/function>$/s.exec(body) ?? [];
  if (name === undefined || inner === undefined) return undefined;
  const pieces = inner.split('</parameter>');
  if (pieces.pop()?.trim()) return { name };
  const entries: [string, unknown][] = [];
  for (const piece of pieces) {
    const [, key, value] = /^\s*<parameter=([\w-]+)>\n?(.*?)\n?$/s.exec(piece) ?? [];
    if (key === undefined || value === undefined) return { name };
    entries.push([key, isText(name, key) ? value : (parseJson(value) ?? value)]);
  }
  return { name, input: Object.fromEntries(entries) };
}

function readCall(body: string, isText: IsText): WrittenCall | undefined {
  const { name, arguments: given = {} } = objectIn(body) ?? {};
  return typeof name === 'string' ? { name, input: objectIn(given) } : readXml(body.trim(), isText);
}

/** The call that `text` starts with, and what follows it. The last call of a reply may lack its closing tag. */
function takeCall(text: string, isText: IsText): [call: WrittenCall, rest: string] {
  const pieces = text.split(closer, mostInnerClosers + 1);
  for (let count = 1; count <= pieces.length; count++) {
    const body = pieces.slice(0, count).join(closer);
    const call = readCall(body, isText);
    if (call) return [call, text.slice(body.length + closer.length)];
  }
  return [{ name: '' }, text.slice((pieces[0]?.length ?? 0) + closer.length)];
}

/** Some templates write the opening tag of the thoughts themselves, so the reply has only the closing one. */
function takeThoughts(content: string): [thoughts: string, rest: string] {
  const opening = /^\s*<think>/.exec(content)?.[0];
  const end = content.indexOf('</think>');
  if (end === -1) return opening ? [content.slice(opening.length), ''] : ['', content];
  const before = content.slice(opening?.length, end);
  const isInsideCall = !opening && before.lastIndexOf(opener) > before.lastIndexOf(closer);
  return isInsideCall ? ['', content] : [before, content.slice(end + '</think>'.length)];
}

/** A call that the model only thought of is not one. */
export function parseContent(
  content: string,
  isText: IsText,
): { text: string; thoughts: string; calls: WrittenCall[] } {
  const [thoughts, spoken] = takeThoughts(content);
  const calls: WrittenCall[] = [];
  let [text, rest] = ['', spoken];
  for (let at = rest.indexOf(opener); at !== -1; at = rest.indexOf(opener)) {
    const [call, after] = takeCall(rest.slice(at + opener.length), isText);
    calls.push(call);
    text += rest.slice(0, at);
    rest = after;
  }
  return { text: (text + rest).trim(), thoughts: thoughts.trim(), calls };
}
