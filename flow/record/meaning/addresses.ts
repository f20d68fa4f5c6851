// Says where each part of an address, and the name of an uploaded file, came from.
import { quote } from '../../../base/text.ts';
import { isHistoryMove } from '../../../protocol/browser.ts';
import { passwordMark } from '../../../protocol/passwords.ts';
import { parseTemplate } from '../../../base/template.ts';
import { variablesIn } from '../../variables.ts';
import { withVariables } from '../with-variables.ts';
import { type Given, isNamedAlike } from './given.ts';
import {
  doubt,
  fieldsOf,
  isTelling,
  type Item,
  literally,
  type Plan,
  review,
  variable,
  wordsIn,
  Written,
} from './plan.ts';
import type { Sources } from './sources.ts';

type Explaining = { item: Item; plan: Plan; given: Given; sources: Sources };

/** A part of a path, the name of a parameter with its `=`, or its value. */
const parts = /[^/?#&=]+=?/g;

function decoded(part: string, isInQuery: boolean): string {
  try {
    return decodeURIComponent(isInQuery ? part.replaceAll('+', ' ') : part);
  } catch {
    return part; // Its percent signs stand for themselves.
  }
}

const tellingValues = ({ given }: Plan): Record<string, string> =>
  Object.fromEntries(Object.entries(given).filter(([, value]) => isTelling(value)));

/** Words that are neither a variable's nor the task's may be a record's id, or a name in another spelling. */
function isSuspect(words: string, plan: Plan): boolean {
  const own = wordsIn(words).filter((word) => !plan.isInTask(word));
  const ofValues = Object.values(plan.given).flatMap(wordsIn).filter(isTelling);
  return plan.hasVariables && own.some((word) => /\d/.test(word) || ofValues.includes(word));
}

/** `caption` is the part before it. Gives nothing if it is the same for every row. */
function templateOf(text: string, caption: string, { item, plan, given, sources }: Explaining): string | undefined {
  const holders = given.holdersOf(text, { exactly: !isTelling(text) });
  if (holders.length > 0) {
    const name = given.choose(holders, text, item, caption);
    if (!isTelling(text) && !isNamedAlike(caption, name))
      doubt(item, `${quote(text)} is so short that it may be ${name} only by chance. Check the address.`);
    return variable(name).template;
  }
  const pieces = parseTemplate(withVariables(text, tellingValues(plan)));
  const rest = pieces.filter((piece) => typeof piece === 'string').join(' ');
  const isUnknown = isSuspect(rest, plan);
  const read = isUnknown ? sources.variableFor(text, item, { isKey: true }) : undefined;
  if (read) return variable(read).template;
  if (isUnknown)
    doubt(
      item,
      `Every replay goes to ${quote(text)}, which may be this row's record. Click its link, or put a variable there.`,
    );
  if (pieces.every((piece) => typeof piece === 'string')) return undefined;
  return pieces
    .map((piece) => (typeof piece === 'string' ? encodeURIComponent(piece) : variable(piece.name).template))
    .join('');
}

/** A variable may hold the whole address, its start, or its host. Gives that as it is written, and the rest. */
export function splitAddress(url: string, { given }: Plan): [start: string, rest: string] {
  const [origin = ''] = /^([a-z]+:\/\/)?[^/?#]*/i.exec(url) ?? [];
  const values = Object.entries(given).sort(([, a], [, b]) => b.length - a.length);
  const starts = (value: string): boolean =>
    url.startsWith(value) &&
    value.length >= origin.length &&
    (value.endsWith('/') || /^([/?#]|$)/.test(url.slice(value.length)));
  const [name, value] = values.find(([, each]) => starts(each)) ?? [];
  if (name && value) return [variable(name).template, url.slice(value.length)];
  const { host, hostname, port } = URL.parse(origin) ?? {};
  const inHost = values.filter(([, each]) => [host, hostname, port].includes(each));
  return [withVariables(origin, Object.fromEntries(inHost)), url.slice(origin.length)];
}

function explainAddress(explaining: Explaining): void {
  const { item, plan } = explaining;
  const { url } = fieldsOf(item);
  if (typeof url !== 'string' || isHistoryMove(url)) return;
  if (url.includes(passwordMark)) doubt(item, `A credential was cut from this address, where it has ${passwordMark}.`);
  const [start, rest] = splitAddress(url, plan);
  let caption = '';
  const written = rest.replaceAll(parts, (part, at: number) => {
    const [text, before] = [decoded(part, rest.slice(0, at).includes('?')), caption];
    caption = text;
    return (part.endsWith('=') ? undefined : templateOf(text, before, explaining)) ?? literally(part);
  });
  item.args = { ...fieldsOf(item), url: new Written(start + written) };
  // A variable that only says which server is meant names no record.
  const isServer = (name: string): boolean => rest.length > 1 || !/[^/:][/?#]./.test(plan.given[name] ?? '');
  for (const name of variablesIn(start)) (isServer(name) ? plan.servers : item.aimsBy).push(name);
  item.aimsBy.push(...variablesIn(written));
  const isLater = plan.items.slice(0, plan.items.indexOf(item)).some(({ kind }) => kind === 'goto');
  if (isLater && plan.hasVariables && item.aimsBy.length === 0 && !item.doubts && !plan.isInTask(rest))
    review(item, 'Every replay goes to this same address. Check that it belongs to no one record.');
}

function explainFiles({ item, plan, given }: Explaining): void {
  const files = (fieldsOf(item).files as (string | Written)[]).map((file) => {
    if (file instanceof Written) return file;
    const holders = given.holdersOf(file, { exactly: true });
    const template =
      holders.length > 0
        ? variable(given.choose(holders, file, item)).template
        : withVariables(file, tellingValues(plan));
    const rest = template.replaceAll(/\$\{[^}]*\}/g, ' ');
    if (rest === template ? plan.hasVariables && !plan.isInTask(file) : isSuspect(rest.replace(/\.\w+$/, ''), plan))
      doubt(item, `${quote(file)} may be this row's own file, and the variables do not give its whole name.`);
    item.enters.push(...variablesIn(template));
    return new Written(template);
  });
  item.args = { ...fieldsOf(item), files };
}

export function explainRequest(explaining: Explaining): void {
  if (explaining.item.kind === 'goto') explainAddress(explaining);
  if (explaining.item.kind === 'upload') explainFiles(explaining);
}
