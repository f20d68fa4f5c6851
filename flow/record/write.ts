// Writes recorded steps as a flow that a person would be glad to review.
import { basename, dirname, join, relative, sep } from 'node:path';
import { Document, isScalar, isSeq, parseDocument, visit } from 'yaml';
import { factsOf, writeOutput } from '../../base/files.ts';
import { inline } from '../../base/inline.ts';
import { beside } from '../parse.ts';
import { namesFile } from '../rules.ts';
import { type Draft, draftOf, type Line } from './draft.ts';
import type { Recording } from './recorded-step.ts';

/** What a person should look at in a saved flow. `line` counts from 1. A doubt keeps the flow from running on rows of data. */
export type Review = { line: number; text: string; isDoubt: boolean };
export type WrittenFlow = { text: string; reviews: Review[] };

/** A line of the file, and what it gives to review. */
type Text = { text: string; reviews?: Omit<Review, 'line'>[] };

export const imageFolderOf = (flow: string): string => `${basename(flow).replace(/\.ya?ml$/i, '')}-images`;

/** The checks as their author wrote them, comments and all, with their paths leading from the new flow. */
function checkLines({ file, text }: NonNullable<Recording['checks']>, flow: string): string[] {
  const document = parseDocument(text, { schema: 'failsafe' });
  const steps = document.get('steps');
  if (!isSeq(steps)) return [];
  steps.flow = false;
  visit(steps, {
    Pair(_key, { key, value }) {
      if (!isScalar(key) || !isScalar(value) || !namesFile(String(key.value), String(value.value))) return;
      value.value = relative(dirname(flow), beside(file, String(value.value))).replaceAll(sep, '/');
    },
  });
  return new Document(steps, { schema: 'failsafe' }).toString({ lineWidth: 0 }).trimEnd().split('\n');
}

/** The path, or if a file is there, the first one with a number that is free. */
export async function freePath(wanted: string): Promise<string> {
  let path = wanted;
  const isTaken = async (): Promise<boolean> =>
    Boolean((await factsOf(path)) ?? (await factsOf(join(dirname(path), imageFolderOf(path)))));
  for (let number = 2; await isTaken(); number++) path = wanted.replace(/(\.ya?ml)?$/i, `-${number}$1`);
  return path;
}

const plain = (text: string): Text => ({ text });
const indented = (lines: Text[]): Text[] => lines.map((line) => ({ ...line, text: line.text && `  ${line.text}` }));
const section = (key: string, content: Text[]): Text[] =>
  content.length > 0 ? [plain(`${key}:`), ...indented(content)] : [];

const comment = (text: string): Text => plain(`# ${text.replaceAll(/[\p{C}\p{Zl}\p{Zp}]/gu, ' ')}`);

function textOf({ step, reviews, stated, bodies = {} }: Line): Text[] {
  const [first = '', ...beside] = Object.entries(step).map(([key, value]) => `${key}: ${inline(value)}`);
  const doubts = typeof step.doubt === 'string' ? [{ text: step.doubt, isDoubt: true }] : [];
  const below = Object.entries(bodies).flatMap(([key, body]) =>
    body.length > 0 ? section(key, body.flatMap(textOf)) : plain(`${key}: []`),
  );
  return [
    ...(stated ? [comment(`Expected ${stated.result}: ${stated.text}`)] : []),
    ...reviews.map((review) => comment(`Review: ${review}`)),
    { text: `- ${first}`, reviews: [...doubts, ...reviews.map((text) => ({ text, isDoubt: false }))] },
    ...indented([...beside.map(plain), ...below]),
  ];
}

/** Its pictures go into the folder that `imageFolderOf` names. */
export async function writeDraft(path: string, draft: Draft): Promise<WrittenFlow> {
  const { name, vars, secrets, images, checks, head = [] } = draft;
  const advice = draft.steps.some(({ stated }) => stated) ? [] : ['# Add an expect step for what the app has stored.'];
  const ending = checks ? checkLines(checks, path) : advice;
  const lines = [
    ...head.map(plain),
    plain('version: 1'),
    plain(`name: ${inline(name)}`),
    ...section(
      'vars',
      Object.entries(vars).map(([key, value]) => plain(`${inline(key)}: ${inline(value)}`)),
    ),
    ...(secrets.length > 0 ? [plain(`secrets: ${inline(secrets)}`)] : []),
    plain('otherDialogs: stop'),
    ...section('whenever', draft.whenever.flatMap(textOf)),
    ...section('before', draft.before.flatMap(textOf)),
    ...section('steps', [...draft.steps.flatMap(textOf), ...ending.map(plain)]),
  ];
  const text = lines.map((line) => `${line.text}\n`).join('');
  for (const [image, png] of images) await writeOutput(join(dirname(path), image), png);
  await writeOutput(path, text);
  return { text, reviews: lines.flatMap(({ reviews = [] }, at) => reviews.map((each) => ({ ...each, line: at + 1 }))) };
}

export function writeFlow(path: string, recording: Recording): Promise<WrittenFlow> {
  return writeDraft(path, draftOf(recording, { imageFolder: imageFolderOf(path) }));
}
