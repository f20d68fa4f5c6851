// Healed steps as a unified diff of their flows, in which nothing but those steps changes.
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { CST, isCollection, isNode, isPair, isSeq, Lexer, type Node, parseDocument } from 'yaml';
import { messageOf } from '../base/errors.ts';
import { readInput, writeOutput } from '../base/files.ts';
import { parseFlow, type Step } from './parse.ts';
import type { Healing } from './results.ts';
import { describeStep } from './steps.ts';
import { allStepsOf, stepsIn } from './tree.ts';

/** A block's own range takes in the comments after it. */
function endOf(node: Node): number {
  const last = isCollection(node) && !node.flow ? node.items.at(-1) : undefined;
  const inner = isPair(last) ? last.value : last;
  return isNode(inner) ? endOf(inner) : (node.range?.[1] ?? 0);
}

function commentsIn(yaml: string): string[] {
  const tokens = [...new Lexer().lex(yaml)];
  return tokens
    .filter((token, at) => token.startsWith('#') && tokens[at - 1] !== CST.SCALAR)
    .map((token) => token.trimEnd());
}

function withStep(text: string, { path, steps: added, review, placed }: Healing): string {
  const document = parseDocument(text, { schema: 'failsafe' });
  const [list, node] = [document.getIn(path.slice(0, -1), true), document.getIn(path, true)];
  if (!isSeq(list) || !isNode(node) || !node.range) throw new Error('the step comes from an alias');
  if (node.anchor && !placed) throw new Error('the step has an anchor, so an alias may share it');
  const [start] = node.range;
  const old = text.slice(start, endOf(node)).trimEnd();
  const rest = text.slice(start + old.length);
  const around = (steps: string[]): string[] =>
    placed === 'before' ? [...steps, old] : placed === 'after' ? [old, ...steps] : steps;
  const inBraces = (step: string): string => (step.startsWith('{') ? step : `{ ${step} }`);
  if (list.flow) return text.slice(0, start) + around(added.map(inBraces)).join(', ') + rest;
  const newline = /\r?\n/.exec(text.slice(start))?.[0] ?? /\r?\n/.exec(text)?.[0] ?? '\n';
  const lineStart = text.lastIndexOf('\n', start) + 1;
  const lead = text.slice(lineStart, start);
  const listStart = list.range?.[0] ?? 0;
  const indent = ' '.repeat(listStart - text.lastIndexOf('\n', listStart) - 1);
  const reviews = review ? [`# Review: ${review}, so a change of layout can mislead it.`] : [];
  const asLines = (lines: string[]): string => lines.map((line) => `${newline}${indent}${line}`).join('');
  const newLines = asLines([...reviews, ...added.map((step) => `- ${step}`)]);
  if (placed) {
    // The step keeps the comments above it, and the one on its line.
    const lineEnd = start + old.length + rest.search(/\r?\n|$/);
    const at = placed === 'after' ? lineEnd : text.slice(0, lineStart).search(/(\r?\n[ \t]*#.*)*\r?\n$/);
    return text.slice(0, at) + newLines + text.slice(at);
  }
  const above = [...commentsIn(old), ...reviews].map((comment) => `${indent}${comment}${newline}`).join('');
  return text.slice(0, lineStart) + above + lead + added.join(`${newline}${indent}- `) + rest;
}

function stepsOf(text: string, file: string): Step[] {
  return allStepsOf(parseFlow(text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n'), file));
}

/** Throws unless the result reads as the same flow with just that step replaced, or with the new steps beside it. */
export function applyHealing(text: string, healing: Healing): string {
  const { file, path, title, steps, placed } = healing;
  const before = stepsOf(text, file);
  const at = before.findIndex(({ place }) => isDeepStrictEqual(place.path, path));
  if (!before[at] || describeStep(before[at]) !== title) throw new Error('the file has changed since the run began');
  const added = stepsOf(`steps:\n${steps.map((step) => `- ${step}\n`).join('')}`, file);
  const patched = withStep(text, healing);
  const from = placed === 'after' ? at + stepsIn([before[at]]).length : at;
  const meant = before.toSpliced(from, placed ? 0 : 1, ...added);
  if (!isDeepStrictEqual(stepsOf(patched, file).map(describeStep), meant.map(describeStep)))
    throw new Error('other steps share it through an alias');
  return patched;
}

export function unifiedDiff(name: string, before: string, after: string): string {
  // Each header comes after a tab, which ends a name that holds spaces.
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return before === after
    ? ''
    : createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, 'written', 'healed', options);
}

/** The working folder, or the nearest above it that holds every file: neither git nor patch follows `..`. */
function folderAround(files: string[], folder = process.cwd()): string {
  const isOutside = (file: string): boolean =>
    relative(folder, file).startsWith(`..${sep}`) || isAbsolute(relative(folder, file));
  return files.some(isOutside) && dirname(folder) !== folder ? folderAround(files, dirname(folder)) : folder;
}

async function patchOf(file: string, name: string, healings: Healing[]): Promise<string> {
  const bytes = await readInput(file).catch(() => Buffer.alloc(0));
  const before = bytes.toString();
  let text = before;
  // From the end, so that earlier steps keep their places. Of several healings of one step, the last counts.
  const distinct = new Map(healings.map((healing) => [`${healing.path.join()} ${healing.placed}`, healing]));
  const rank = ({ placed }: Healing): number => ['after', undefined, 'before'].indexOf(placed);
  for (const healing of [...distinct.values()].sort(
    (a, b) =>
      b.line - a.line || b.path.join().localeCompare(a.path.join(), 'en', { numeric: true }) || rank(a) - rank(b),
  )) {
    try {
      if (bytes.includes(0) || /\r(?!\n)/.test(before)) throw new Error('a patch needs UTF-8, with LF or CRLF');
      text = applyHealing(text, healing);
    } catch (error) {
      healing.unpatched = messageOf(error);
    }
  }
  return unifiedDiff(name, before, text);
}

/** Gives the patch's path and the folder to apply it in. A healing that cannot be in it is marked `unpatched`. */
export async function writePatch(
  healings: Healing[],
  out: string,
): Promise<{ path: string; folder: string } | undefined> {
  const byFile = Map.groupBy(
    healings.filter(({ unpatched }) => !unpatched),
    ({ file }) => resolve(file),
  );
  const folder = folderAround([...byFile.keys()]);
  let patch = '';
  for (const [file, own] of byFile) patch += await patchOf(file, relative(folder, file).replaceAll(sep, '/'), own);
  if (patch === '') return undefined;
  const path = join(out, 'heal.patch');
  await writeOutput(path, patch);
  return { path, folder };
}
