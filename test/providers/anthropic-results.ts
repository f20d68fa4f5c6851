// The rules for the results of a batch of Claude's calls, in either toolset or none.
import type { z } from 'zod';
import { browserStateIn } from './anthropic-browser.ts';
import type { Block, Request, toolResult, toolUse } from './anthropic-request.ts';
import { demand, isCaption } from './protocol.ts';
import type { SeenBrowser, SeenResult } from './script.ts';

const skipSentences: Record<string, string> = {
  computer: 'Not executed: an earlier computer action in this turn failed.',
  browser: 'Not executed: an earlier action in this turn failed.',
};

export type Answer = { call: z.infer<typeof toolUse>; result: z.infer<typeof toolResult>; browser?: SeenBrowser };
export type Content = Block | Answer['result']['content'][number];

/** Each message's results, paired with the calls in the message before it. */
export function pairCalls({ messages }: Request): Answer[][] {
  return [...messages, undefined].map((entry, index) => {
    const calls = (messages[index - 1]?.content ?? []).filter((block) => block.type === 'tool_use');
    const blocks: Block[] = entry?.content ?? [];
    const results = blocks.filter((block) => block.type === 'tool_result');
    const answers = calls.map((call) => {
      const result = results.find(({ tool_use_id }) => tool_use_id === call.id);
      demand(result, `tool_use ids were found without tool_result blocks immediately after: ${call.id}.`);
      demand((result.toolset_name ?? null) === (call.toolset_name ?? null), "toolset_name must match the call's.");
      const browser = browserStateIn(call, result);
      const isText = result.content.length > 0 && result.content.every((block) => block.type === 'text');
      demand(!result.is_error || isText, 'An is_error result must be non-empty and text only.');
      return { call, result, browser };
    });
    demand(results.length === calls.length, 'A tool_result has an unknown or repeated tool_use_id.');
    demand(
      results.every((result, position) => blocks[position] === result),
      'tool_result blocks must come before any other content.',
    );
    return answers;
  });
}

export function textOf(blocks: Content[]): string {
  return blocks.flatMap((block) => (block.type === 'text' && !isCaption(block.text) ? [block.text] : [])).join('\n');
}

/** A failure in one toolset stops the other too. `offered` has the browser's members that are enabled. */
export function batchViolations(answers: Answer[], offered: string[]): string[] {
  const violations: string[] = [];
  let hasFailed = false;
  for (const { call, result } of answers) {
    const skipSentence = skipSentences[call.toolset_name ?? ''];
    const hasRun = skipSentence !== undefined && !result.is_error;
    if (hasFailed && hasRun) violations.push(`${call.name} ran after a failed call.`);
    else if (hasFailed && skipSentence && textOf(result.content) !== skipSentence)
      violations.push(`${call.name} has the wrong skip text.`);
    if (hasRun && call.toolset_name === 'browser' && !offered.includes(call.name))
      violations.push(`${call.name} ran, and is not enabled.`);
    if (hasRun && ['screenshot', 'zoom'].includes(call.name) && !result.content.some(({ type }) => type === 'image'))
      violations.push(`The ${call.name} result has no image.`);
    if (result.is_error && (skipSentence || call.name === 'computer')) hasFailed = true;
  }
  return violations;
}

export function seenResult({ call, result, browser }: Answer): SeenResult {
  const text = textOf(result.content);
  const isSkipped = text === skipSentences[call.toolset_name ?? 'computer'];
  return { status: !result.is_error ? 'ok' : isSkipped ? 'skipped' : 'failed', text, ...(browser && { browser }) };
}
