// Small changes to text that every layer needs.

export function shorten(text: string, length: number): string {
  const characters = Array.from(text.slice(0, 2 * length + 2));
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : text;
}

export const quoteUpTo = (length: number, text: string): string => JSON.stringify(shorten(text, length));
export const quote = (text: string): string => quoteUpTo(80, text);

export function tidy(text: string): string {
  return text.replaceAll(/[\s\ufffc\u200b]+/g, ' ').trim();
}

export const escapeRegExp = (text: string): string => text.replaceAll(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** A character that cannot be shown, as `\u001b`. */
export const speltOut = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** A host as it stands before a port, where an IPv6 address needs brackets. */
export const bracketed = (host: string): string => (host.includes(':') ? `[${host}]` : host);

/** Whether it is what a password field shows in place of its text. */
export const isBullets = (text: string): boolean => /^([*•●·])\1*$/.test(text);
