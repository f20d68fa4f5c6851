// Writes the user message that answers a batch of Claude's calls.
import type Anthropic from '@anthropic-ai/sdk';
import { shorten } from '../../../base/text.ts';
import type { Picture } from '../../../protocol/computer.ts';
import type { Feedback, Outcome } from '../../provider.ts';
import { captions, hasWords, withOutcomes } from '../requests.ts';
import { tabMembers } from '../tabs.ts';
import { fieldCharacters, type StateBlocks } from './browser.ts';
import { isMember, type ToolUse } from './calls.ts';

export type UserBlock = Anthropic.TextBlockParam | Anthropic.ImageBlockParam | Anthropic.ToolResultBlockParam;

/** The model is trained on these exact words. */
const skipSentences = new Map([
  ['computer', 'Not executed: an earlier computer action in this turn failed.'],
  ['browser', 'Not executed: an earlier action in this turn failed.'],
]);
const notActive = 'A tab was opened, but it is not the active one. Call list_tabs.';

function textBlock(text: string): Anthropic.TextBlockParam {
  return { type: 'text', text };
}

function imageBlock({ png }: Picture): Anthropic.ImageBlockParam {
  return { type: 'image', source: { type: 'base64', media_type: 'image/png', data: png.toString('base64') } };
}

/** Words, then a picture outside any result. There the API would shrink a large one silently, shifting every point. */
export function userBlocks(texts: string[], picture: Picture | undefined): UserBlock[] {
  const words = texts.filter(hasWords).map(textBlock);
  return picture ? [...words, { ...imageBlock(picture), transformations: { oversized_image: 'error' } }] : words;
}

type Result = Pick<Anthropic.ToolResultBlockParam, 'content' | 'is_error'>;

const failure = (text: string): Result => ({ is_error: true, content: [textBlock(text)] });

function browserResult({ name }: ToolUse, outcome: Outcome, states: StateBlocks): Result {
  const { status, text, pictures = [], browser } = outcome;
  if (status !== 'ok') return failure(shorten(text, fieldCharacters));
  const state = browser && states.after(name, browser);
  // The API writes these results itself, from the block, and takes nothing else in them.
  if (tabMembers.has(name)) return state ? { content: [state] } : failure(notActive);
  const own = pictures.length > 0 ? pictures.map(imageBlock) : [textBlock(hasWords(text) ? text : '(empty)')];
  return { content: state ? [...own, state] : own };
}

function resultBlock(call: ToolUse, outcome: Outcome, states: StateBlocks): UserBlock {
  const { status, text, picture, pictures = [] } = outcome;
  const toolset = call.toolset_name ? { toolset_name: call.toolset_name } : {};
  const result = { type: 'tool_result', tool_use_id: call.id, ...toolset } as const;
  if (status === 'skipped') return { ...result, ...failure(skipSentences.get(call.toolset_name ?? '') ?? text) };
  if (isBrowser(call)) return { ...result, ...browserResult(call, outcome, states) };
  if (status === 'failed') return { ...result, ...failure(text) };
  return { ...result, content: [textBlock(text), ...[...pictures, ...(picture ? [picture] : [])].map(imageBlock)] };
}

const isBrowser = (call: ToolUse): boolean => call.toolset_name === 'browser';

/** A model that works in a page asks for its pictures. The whole screen would cost tokens, and has other coordinates. */
export function needsNoScreen({ outcomes, notes }: Feedback): boolean {
  return notes.length === 0 && outcomes.every(({ browser }) => browser !== undefined);
}

/** `shown` is the last full screenshot that the model has from earlier turns. */
export function answerBlocks(
  calls: ToolUse[],
  feedback: Feedback,
  shown: Picture | undefined,
  states: StateBlocks,
): UserBlock[] {
  const answers = withOutcomes(calls, feedback).map(({ call, outcome }) => ({
    call,
    outcome,
    ranMember: isMember(call) && outcome.status === 'ok' ? call.name : undefined,
  }));
  const last = answers.at(-1);
  const sentNoInput = answers.every(
    ({ call, ranMember }) => !isMember(call) || ranMember === 'zoom' || ranMember === 'cursor_position',
  );
  const screenshot = answers.findLast(({ ranMember }) => ranMember === 'screenshot')?.outcome.picture;
  const isKnown = (screenshot ?? (sentNoInput ? shown : undefined))?.png.equals(feedback.picture.png);

  // An error result may hold no image, and a second one in a zoom's result would pass for the zoom.
  const fitsInLast = last?.ranMember !== undefined && last.ranMember !== 'zoom';
  if (!isKnown && fitsInLast) last.outcome = { ...last.outcome, picture: feedback.picture };
  const displaced = answers.flatMap(({ call, outcome: { status, pictures = [] } }) =>
    status === 'ok' ? [] : pictures.flatMap((picture) => userBlocks([captions.of(call.name)], picture)),
  );
  const screen = isKnown || fitsInLast ? undefined : feedback.picture;
  // It must not pass for a picture of the page, whose coordinates are others.
  const needsCaption = answers.some(({ call, outcome }) => isBrowser(call) || outcome.pictures?.length);
  const caption = screen && needsCaption ? [captions.screen] : [];
  return [
    ...answers.map(({ call, outcome }) => resultBlock(call, outcome, states)),
    ...displaced,
    ...userBlocks([...feedback.notes, ...caption], screen),
  ];
}
