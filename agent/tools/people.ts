import { z } from 'zod';
import { RunEnding } from '../ending.ts';
import { defineTool, type Tool } from './tool.ts';

const reason = (meaning: string) => z.object({ reason: z.string().describe(meaning) });
const noReason = 'it gave no reason.';

export const peopleTools: Tool[] = [
  defineTool({
    name: 'give_up',
    description: 'End the run as failed, because the task cannot be done.',
    takes: reason('What stands in the way, and what has been done so far.'),
    run: (input) => Promise.reject(new RunEnding('failed', `The model gave up: ${input.reason || noReason}`)),
  }),
  defineTool({
    name: 'ask_person',
    description: 'Wait for a person to answer a question, or to take over for a login, a payment or a CAPTCHA.',
    takes: reason('Your question, or what you need them to do.'),
    run: async (input, { people }) => ({ text: await people.callForHelp(input.reason || noReason) }),
  }),
];
