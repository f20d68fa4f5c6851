// A request's fields, as a person would want to see them, and with nothing in them to log in with.
import type { IncomingHttpHeaders } from 'node:http';
import { shorten } from '../../base/text.ts';
import type { Field, LoggedRequest } from '../../protocol/journal.ts';

const credential =
  /pass(word|wd|code|phrase)?(?![a-z])|pwd|secret|token|api.?key|^key$|auth(?!or(?!i[sz]))|credential|session|cookie|csrf|signature|card.?(no|num)|cc.?num|cv[vc]|(^|[^a-z])(pin|otp)($|[^a-z])/i;
const maxFields = 200;
const maxValueCharacters = 2000;
const maxDepth = 20;

export const isCredential = (name: string): boolean => credential.test(name.replaceAll(/(?<=[a-z])(?=[A-Z])/g, '_'));

function flatten(value: unknown, name: string, depth = 0): Field[] {
  if (typeof value !== 'object' || value === null) return [{ name: name || 'body', value: String(value) }];
  if (depth === maxDepth) return [{ name, value: '(nested too deeply to show)' }];
  return Object.entries(value).flatMap(([key, item]) => flatten(item, name ? `${name}.${key}` : key, depth + 1));
}

async function bodyFields(body: Buffer, headers: IncomingHttpHeaders): Promise<Field[]> {
  if (body.length === 0) return [];
  const type = headers['content-type'] ?? '';
  const opaque = [{ name: 'body', value: `(${body.length} bytes of ${type || 'unknown data'})` }];
  if (headers['content-encoding']) return opaque;
  try {
    if (!/form/i.test(type)) return flatten(JSON.parse(body.toString()), '');
    const form = await new Response(new Uint8Array(body), { headers: { 'content-type': type } }).formData();
    return Array.from(form, ([name, value]) => ({
      name,
      value: typeof value === 'string' ? value : `(file ${value.name}, ${value.size} bytes)`,
    }));
  } catch {
    return opaque; // Text of an unknown form could hold a password under any name.
  }
}

export async function logOf(
  method: string,
  url: URL,
  headers: IncomingHttpHeaders,
  body: Buffer,
  scrub: (text: string) => string,
): Promise<LoggedRequest> {
  const all = [
    ...Array.from(url.searchParams, ([name, value]) => ({ name, value })),
    ...(await bodyFields(body, headers)),
  ];
  const fields = all.slice(0, maxFields).map(({ name, value }) => ({
    name: shorten(scrub(name), 200),
    value: isCredential(name) && value !== '' ? '(hidden)' : shorten(scrub(value), maxValueCharacters),
  }));
  if (all.length > maxFields) fields.push({ name: '…', value: `(${all.length - maxFields} more fields)` });
  return { method, url: shorten(scrub(url.origin + url.pathname), 2000), fields };
}
