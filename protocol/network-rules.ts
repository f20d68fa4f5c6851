// Patterns for hosts and requests. Both sides are put in one form first, so that no other spelling gets past.
import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { usageError } from '../base/errors.ts';

export type Endpoint = { host: string; port: number };
export type HostRule = { text: string; matches(place: Endpoint): boolean };
export type RequestRule = { text: string; host: HostRule; matches(method: string, url: URL): boolean };

export function plainHost(host: string): string {
  const parsed = URL.parse(`http://${host.includes(':') && !host.startsWith('[') ? `[${host}]` : host}`);
  return (parsed?.hostname ?? host.toLowerCase()).replace(/\.+$/, '').replaceAll(/^\[|\]$/g, '');
}

export function endpointOf({ hostname, port, protocol }: URL): Endpoint {
  return { host: plainHost(hostname), port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}

/** `*` stands for any run of characters. It takes time in proportion to the text, whatever the pattern. */
export function wildcardMatches(pattern: string, text: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const part of parts) {
    const found = at === -1 ? -1 : text.indexOf(part, at);
    at = found === -1 ? -1 : found + part.length;
  }
  return at !== -1 && text.length - at >= last.length && text.endsWith(last);
}

/** `example.com`, `*.example.com`, `10.0.0.5:8080` or `[::1]`. A pasted `https://` and a last slash do no harm. */
export function parseHostRule(text: string): HostRule {
  const bare = text
    .trim()
    .replace(/^(https?|wss?):\/\//i, '')
    .replace(/\/$/, '');
  const [, name = '', port] =
    (isIP(bare) === 6 ? [bare, bare] : /^(\[[\da-f:.]+\]|[\p{L}\p{N}*_.-]+)(?::(\d{1,5}))?$/iu.exec(bare)) ?? [];
  if (!name)
    throw usageError(
      `${JSON.stringify(text)} is not a host: give one like example.com, *.example.com or 10.0.0.5:8080, with no path.`,
    );
  const pattern = name.includes('*')
    ? name
        .toLowerCase()
        .replace(/\.$/, '')
        .split('.')
        .map((label) => (/^[\w*-]*$/.test(label) ? label : domainToASCII(label)))
        .join('.')
    : plainHost(name);
  // 10.0.0.* must not fit the name 10.0.0.example.com.
  const isRange = /^[\d.*]+$/.test(pattern) && /\d/.test(pattern);
  return {
    text,
    matches: (place) =>
      (!port || Number(port) === place.port) &&
      (!isRange || isIP(place.host) === 4) &&
      wildcardMatches(pattern, place.host),
  };
}

/** As servers read a path: escapes decoded, and without doubled slashes, dot segments, parameters or letter case. */
export function plainPath(path: string): string {
  const decoded = path.replaceAll(/(%[\da-f]{2})+/gi, (escapes) =>
    Buffer.from(escapes.replaceAll('%', ''), 'hex').toString(),
  );
  const segments: string[] = [];
  for (const segment of decoded
    .toLowerCase()
    .split(/[/\\]/)
    .map((part) => part.replace(/;.*/s, ''))) {
    if (segment === '..') segments.pop();
    else if (segment !== '' && segment !== '.') segments.push(segment);
  }
  return `/${segments.join('/')}`;
}

/** `POST shop.example/checkout*`. Without a method it is any, and without a path, all. */
export function parseRequestRule(text: string): RequestRule {
  const [, method = '*', host, path = '/*', query] =
    /^(?:([a-z]+|\*)\s+)?(?:https?:\/\/)?([^\s/]+)(\/[^\s?]*)?(?:\?(\S*))?$/i.exec(text.trim()) ?? [];
  if (!host || /^(get|post|put|patch|delete)$/i.test(host))
    throw usageError(`${JSON.stringify(text)} is not a request: give one like 'POST shop.example/checkout*'.`);
  const rule = parseHostRule(host);
  const pattern = plainPath(path);
  return {
    text,
    host: rule,
    matches(sent, url) {
      const actual = plainPath(url.pathname);
      const fitsPath = wildcardMatches(pattern, actual) || wildcardMatches(pattern, `${actual}/`);
      const fitsQuery = query === undefined || wildcardMatches(query.toLowerCase(), url.search.slice(1).toLowerCase());
      return (
        (method === '*' || method.toUpperCase() === sent.toUpperCase()) &&
        rule.matches(endpointOf(url)) &&
        fitsPath &&
        fitsQuery
      );
    },
  };
}
