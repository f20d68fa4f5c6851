// Puts values into a web address, so that none of them can change what the rest of it means.
import { DeskhandError, faultOf } from '../base/errors.ts';
import { parseTemplate } from '../base/template.ts';
import { quoteUpTo } from '../base/text.ts';
import { isHistoryMove, webAddress } from '../protocol/browser.ts';
import { substitute, type Variables } from './variables.ts';

/** `start` is the address up to the value. With nothing before it, the value is an address itself. */
function inAddress(start: string, name: string, value: string): string {
  const refuse = (where: string): never => {
    throw new DeskhandError(
      'wrong_kind',
      `\${${name}} is ${quoteUpTo(200, value)}, which cannot be ${where}. Correct the value.`,
    );
  };
  if (start === '') return value.trim() === '' ? refuse('the start of an address') : value;
  if (/^([a-z]+:\/\/)?[^/?#]*$/i.test(start))
    return /^[\p{L}\p{N}_.-]+(:\d+)?$/u.test(value) ? value : refuse("a part of a host's name");
  if (!start.includes('?') && /^\.{0,2}$/.test(value)) refuse("a part of an address's path");
  return encodeURIComponent(value.toWellFormed());
}

export function addressOf(template: string, variables: Variables): string {
  if (isHistoryMove(template)) return template;
  let address = '';
  for (const piece of parseTemplate(template.trim()))
    address +=
      typeof piece === 'string' ? piece : inAddress(address, piece.name, substitute(`\${${piece.name}}`, variables));
  return webAddress(address);
}

/** As far as can be told before its variables have values. */
export function addressFaults(template: string): string[] {
  if (isHistoryMove(template) || template.trim().startsWith('${')) return [];
  const hasScheme = /^\s*[a-z][a-z\d+.-]*:(?!\d|\$\{)/i.test(template);
  const start = template.includes('${') ? (hasScheme ? template.replace(/:.*/s, '://host') : 'host') : template;
  return faultOf(() => webAddress(start)).map((fault) => fault.replace(start, () => template));
}
