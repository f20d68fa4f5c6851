// A tool for each flow that the desktop serves. Its calls wait in the service's queue, and never look at the screen.
import type { CallToolResult, Tool as Listed } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { DeskhandError, errorInfo, explainIssues } from '../../base/errors.ts';
import { type Call, type ServedFlow, withoutScreen } from '../../flow/service/call.ts';
import type { CallService } from '../../flow/service/service.ts';
import { plainNameAmong } from './names.ts';
import { plainSchema } from './schema.ts';

/** What a client is served. A caller has these flows alone, and learns nothing of the screen. */
export type Serving = { calls?: Pick<CallService, 'flows' | 'accept'>; isCaller?: boolean };

export type FlowTool = { listed: Listed; call(args: unknown, signal: AbortSignal): Promise<CallToolResult> };

const keyName = 'idempotency_key';
const keySchema = z
  .string()
  .nullish()
  .describe(
    'Names this piece of work, in ASCII, such as by its invoice number. A repeat with the same key enters nothing twice, and gets the first answer',
  );

const inDoubt =
  'The app may have stored this. Do not send it again, under a new key or with none: that could enter it twice. Tell your user to look in the app.';
const notStored =
  'Nothing was stored. Its key keeps this answer, so once the cause is mended, send it under a new key.';

/** By the codes with which the service refuses a call before any input. */
const refusals: Record<string, string> = {
  bad_request: 'Correct the arguments, and send it again.',
  too_many: 'Keep its key.',
  not_ready: 'Keep its key.',
  key_reused:
    'This request entered nothing, but the first with that key may have. Send its values again to learn how it ended. Use a new key only for a different piece of work.',
};

const failure = (...lines: (string | undefined)[]): CallToolResult => ({
  content: [{ type: 'text', text: lines.filter(Boolean).join('\n') }],
  isError: true,
});

/** A failure has no structured content, as some clients would show that to the model in place of the advice. */
function resultOf(call: Call): CallToolResult {
  const { id, status, error, report } = call;
  if (status === 'done')
    return { content: [{ type: 'text', text: JSON.stringify(call) }], structuredContent: call, isError: false };
  return failure(
    `${status}: ${status === 'failed' && !call.inDoubt ? notStored : inDoubt}`,
    // Quoted, so that an app's words cannot pass for the advice.
    error && `The cause (${error.code}): ${JSON.stringify(error.message)}`,
    `The call's id is ${id}.${report ? ` Its report is ${report}` : ''}`,
  );
}

function refusalOf(thrown: unknown, isCaller: boolean): CallToolResult {
  const { code, message } = errorInfo(thrown);
  // Any other failure could quote the screen.
  const cause = isCaller && !refusals[code] ? 'The service could not answer.' : message;
  return failure(`${code}: ${cause}`, refusals[code] ?? inDoubt);
}

function outputSchemaOf({ outputs }: ServedFlow): Listed['outputSchema'] {
  const properties = {
    id: { type: 'string' },
    status: { type: 'string', enum: ['done'] },
    outputs: { type: 'object', description: `By name: ${outputs.join(', ') || 'none'}` },
  };
  return { type: 'object', properties, required: Object.keys(properties) };
}

export function flowTools({ calls, isCaller = false }: Serving): FlowTool[] {
  if (!calls) return [];
  const toolNameOf = plainNameAmong(calls.flows.map(({ name }) => `flow_${name}`));
  return calls.flows.map((flow) => {
    const argumentOf = plainNameAmong(flow.vars, [keyName]);
    const fields = flow.vars.map((name): [string, z.ZodType<string | null | undefined>] => [
      argumentOf(name),
      argumentOf(name) === name ? z.string() : z.string().describe(`The variable ${JSON.stringify(name)}`),
    ]);
    const takes = z.strictObject(Object.fromEntries([...fields, [keyName, keySchema] as const]));
    const gives = flow.outputs.length > 0 ? ` It gives ${flow.outputs.join(', ')}.` : '';
    return {
      listed: {
        name: toolNameOf(`flow_${flow.name}`),
        title: flow.title,
        description: `Runs the flow ${JSON.stringify(flow.title)} once in the real app, and waits until it has ended.${gives} Give an ${keyName}, and keep it if you send the call again.`,
        inputSchema: { ...plainSchema(takes), type: 'object' },
        outputSchema: outputSchemaOf(flow),
        annotations: { readOnlyHint: false },
      },
      async call(args, signal) {
        try {
          const { data, error } = takes.safeParse(args);
          if (error)
            throw new DeskhandError('bad_request', `Invalid arguments: ${explainIssues(error)}. Nothing was entered.`);
          const vars = Object.fromEntries(flow.vars.map((name) => [name, data[argumentOf(name)]]));
          // Some models fill in every argument, and leave those that they do not want empty.
          const { ended } = await calls.accept(flow.name, vars, { key: data[keyName] || undefined, signal });
          return resultOf(isCaller ? withoutScreen(await ended) : await ended);
        } catch (thrown) {
          return refusalOf(thrown, isCaller);
        }
      },
    };
  });
}
