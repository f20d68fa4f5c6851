// What a model is asked when it plans tests, and its answer as a file that a person can edit.
import { z } from 'zod';
import { defineTool, type Tool } from '../../agent/tools/tool.ts';
import { shorten } from '../../base/text.ts';
import { asCommand } from '../report/words.ts';
import { asCode, asMarkdown } from './markdown.ts';
import { labelOf, nameOf } from './plan-file.ts';

const sentence = z.string().max(400).regex(/\S/);
const scenario = z.object({
  title: z.string().max(100).regex(/\S/),
  startingState: z.array(sentence).max(5).describe('What must be set up in the app first. Empty if it needs nothing.'),
  steps: z.array(sentence).min(1).max(25),
  expectedResults: z.array(sentence).min(1).max(10),
});

export const answerWithUpTo = (most: number) =>
  z.object({
    notes: z.array(sentence).max(10).describe('What a tester should know: what seems broken, and what you left out.'),
    scenarios: z.array(scenario).min(1).max(most),
  });

export type Planned = z.infer<ReturnType<typeof answerWithUpTo>>;

export const planningTask = (
  goal: string,
  most: number,
  turns: number,
): string => `Plan tests of the app that is open. Their goal: ${goal}

Explore the app first, and try each scenario. You may make up test values. Do nothing that reaches other people or cannot be undone. \
You have ${turns} turns in all. Call note_scenario for each one as soon as you have tried it, so that it is kept if you are stopped.

Then answer with up to ${most} scenarios, the most important first: the main uses, and also limits and input that must be refused.
- Each is later done alone, on a new desktop where the app has just been opened for the first time. It cannot build on another, or on what you do now.
- Steps name controls as the app does, and give exact values.
- An expected result is one fact that a program can check, on the screen or in a file in the home. Prefer what the app has worked out or stored to what was typed.
- At least one result of each scenario must be false until its steps are done.
- In a result, put exact texts and values in double quotes. Each quoted text and each number there will have to be checked, so give no others, and none that depend on the date or the time.
- Expect what a correct app would do. If this one does otherwise, say so in the notes.`;

/** The scenarios that the model has tried so far are put into `noted`. */
export const noteTool = (noted: Planned['scenarios']): Tool =>
  defineTool({
    name: 'note_scenario',
    description: 'Keep a scenario, in case the run ends before your answer. One with the same title is replaced.',
    takes: scenario,
    describe: ({ title }) => `note the scenario ${JSON.stringify(title)}`,
    async run(given) {
      const at = noted.findIndex(({ title }) => title === given.title);
      noted[at === -1 ? noted.length : at] = given;
      return {};
    },
  });

/** A sentence that starts like a label must not be read as one. */
function item(text: string): string {
  const source = asMarkdown(text);
  return labelOf({ source, kind: 'item' }) ? source.replace(/ ?[:：]/, '\\:') : source;
}

const bullets = (texts: string[]): string => texts.map((text) => `- ${item(text)}`).join('\n');

export function planText(
  { notes, scenarios }: Planned,
  about: { goal: string; open: string[][]; files?: string },
): string {
  const names = new Set<string>();
  const blocks = scenarios.flatMap(({ title: wanted, startingState, steps, expectedResults }, at) => {
    let title = wanted;
    for (let number = 2; names.has(nameOf(title)); number++) title = `${shorten(wanted, 50)} (${number})`;
    names.add(nameOf(title));
    return [
      `## ${at + 1}. ${asMarkdown(title)}`,
      '**Starting state:**',
      bullets(startingState.length > 0 ? startingState : ['The app has just been opened.']),
      '**Steps:**',
      steps.map((step, index) => `${index + 1}. ${item(step)}`).join('\n'),
      '**Expected results:**',
      bullets(expectedResults),
    ];
  });
  return `${[
    `# Test plan: ${asMarkdown(about.goal)}`,
    '<!-- Edit this freely, then give it to deskhand generate. Each scenario starts on a new desktop.\nEvery quoted text and every number in an expected result must be found by a check. -->',
    ...about.open.map((command) => `Open: ${asCode(asCommand(command))}`),
    ...(about.files === undefined ? [] : [`Files: ${asCode(about.files)}`]),
    ...(notes.length > 0 ? ['**Notes:**', bullets(notes)] : []),
    ...blocks,
  ].join('\n\n')}\n`;
}
